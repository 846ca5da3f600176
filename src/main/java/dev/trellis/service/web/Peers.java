package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.service.topology.Lookups;
import dev.trellis.service.wire.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks the other instances. They answer such a request from their own stores only, so none goes round in circles. */
final class Peers {
    static final String FORWARDED = "Trellis-Forwarded";

    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final @Nullable String token;
    private final Lookups lookups;

    // Apart, because a client takes a while to build and a lone instance never needs one.
    private static final class Client {
        static final HttpClient HTTP = HttpClient.newBuilder()
                .connectTimeout(TIMEOUT)
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    Peers(@Nullable String token, Lookups lookups) {
        this.token = token;
        this.lookups = lookups;
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** One instance's answer; 503 if it gives none. */
    CompletableFuture<Reply> ask(String address, String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + address + path))
                .timeout(TIMEOUT)
                .header(FORWARDED, "1");
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        return Client.HTTP
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                .thenApply(response -> response.statusCode() == 401
                        ? Reply.error(502, "the instance at " + address + " has another token")
                        : new Reply(response.statusCode(), Reply.JSON, response.body()))
                .exceptionally(failure ->
                        Reply.error(503, "the instance at " + address + " does not answer; try again shortly"));
    }

    /** The answers of the instances that give one. */
    <T> List<T> askAll(String path, Class<T> type) {
        return lookups.peers().stream().map(address -> ask(address, path)).toList().stream()
                .map(CompletableFuture::join)
                .filter(reply -> reply.status() == 200)
                .map(reply -> {
                    try {
                        return Json.mapper().readValue(reply.body(), type);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .toList();
    }
}
