package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.trellis.service.wire.Json;
import io.javalin.http.Context;
import java.io.UncheckedIOException;
import java.util.Map;

/** An HTTP response. */
record Reply(int status, String type, byte[] body) {
    static final String JSON = "application/json";

    static Reply text(int status, String text) {
        return new Reply(status, "text/plain; charset=utf-8", (text + "\n").getBytes(UTF_8));
    }

    static Reply json(Object value) {
        return json(200, value);
    }

    static Reply error(int status, String message) {
        return json(status, Map.of("error", message));
    }

    private static Reply json(int status, Object value) {
        try {
            return new Reply(status, JSON, Json.mapper().writeValueAsBytes(value));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    void send(Context request) {
        request.status(status)
                .contentType(type)
                .header("Cache-Control", "no-store")
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "no-referrer")
                .header(
                        "Content-Security-Policy",
                        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
                .result(body);
        if (status == 401) {
            // A browser then asks for the token itself, and keeps it out of addresses and scripts.
            request.header(
                    "WWW-Authenticate",
                    "Basic realm=\"Trellis: any user name, and the token as the password\", charset=\"UTF-8\"");
        }
    }
}
