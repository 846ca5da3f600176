package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.internal.text.Text;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Decides who may ask. */
final class AccessControl {
    private static final Pattern LOOPBACK_NAME = Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");
    private static final Set<String> METHODS = Set.of("GET", "HEAD");
    private static final Set<String> WITHOUT_TOKEN = Set.of("/live", "/ready", "/metrics");

    private final boolean loopback;
    private final byte @Nullable [] token;
    private final String advertisedHost;

    AccessControl(boolean loopback, @Nullable String token, String advertisedHost) {
        this.loopback = loopback;
        this.token = token == null ? null : token.getBytes(UTF_8);
        this.advertisedHost = advertisedHost;
    }

    /** Throws the refusal, if the request is to have one. */
    void check(Context request) {
        if (isForeign(request)) {
            throw new HttpResponseException(403, "this server listens on loopback, and answers to localhost only");
        }
        if (!METHODS.contains(request.req().getMethod())) {
            throw new HttpResponseException(405, "everything here is read-only");
        }
        if (!WITHOUT_TOKEN.contains(request.path()) && !admits(request)) {
            throw new HttpResponseException(401, "this needs the token, as a bearer token or as the password");
        }
    }

    /** On loopback, another name means that a web page has pointed its own domain at this machine. */
    private boolean isForeign(Context request) {
        String host = request.header("Host");
        return loopback
                && host != null
                && !LOOPBACK_NAME.matcher(host).matches()
                && !host.equalsIgnoreCase(
                        Utils.formatAddress(advertisedHost, request.req().getLocalPort()));
    }

    private boolean admits(Context request) {
        return token == null
                || MessageDigest.isEqual(
                        token,
                        offered(requireNonNullElse(request.header("Authorization"), ""))
                                .getBytes(UTF_8));
    }

    private static String offered(String authorization) {
        String credentials =
                authorization.substring(authorization.indexOf(' ') + 1).strip();
        if (!Text.fold(authorization).startsWith("basic ")) {
            return credentials;
        }
        try {
            String pair = new String(Base64.getDecoder().decode(credentials), UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException e) {
            return "";
        }
    }
}
