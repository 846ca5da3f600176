package dev.trellis.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import dev.trellis.event.Text;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides who may ask. */
final class Guard {
    private static final Pattern LOOPBACK_NAME = Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");

    private final boolean loopback;
    private final byte @Nullable [] token;
    private final String advertised;

    Guard(boolean loopback, @Nullable String token, String advertised) {
        this.loopback = loopback;
        this.token = token == null ? null : token.getBytes(UTF_8);
        this.advertised = advertised;
    }

    /** On loopback, another name means that a web page has pointed its own domain at this machine. */
    boolean isForeign(HttpExchange exchange) {
        String host = exchange.getRequestHeaders().getFirst("Host");
        return loopback && host != null && !LOOPBACK_NAME.matcher(host).matches() && !host.equalsIgnoreCase(advertised);
    }

    boolean admits(HttpExchange exchange) {
        return token == null
                || MessageDigest.isEqual(
                        token,
                        offered(requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), ""))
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
