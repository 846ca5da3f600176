package dev.trellis.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.trellis.event.UserError;
import dev.trellis.streams.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server. It answers from the moment it has its port, with "not ready" until there is a service. */
public final class WebServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
    private static final int THREADS = 32;

    static {
        // The JDK's server takes its limits from these properties only. Left alone, it waits for a slow client for
        // ever.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    }

    private final HttpServer server;
    private final ExecutorService threads;
    private final Guard guard;
    private final String advertised;
    private final @Nullable String token;
    private volatile @Nullable Service service;
    private volatile @Nullable Api api;

    /** Listens at once, so that a port in use is found before anything else starts. */
    public WebServer(String host, int port, @Nullable String token, @Nullable String advertisedHost) {
        this.token = token;
        try {
            InetAddress address = InetAddress.getByName(host);
            if (token == null ? !address.isLoopbackAddress() : !token.matches("[!-~]+")) {
                throw new UserError(
                        token == null
                                ? "on " + host
                                        + " the dashboard and the API would be open to the network; set TRELLIS_TOKEN or --token"
                                : "the token must be ASCII letters, digits and signs, without spaces");
            }
            String name = advertisedHost != null
                    ? advertisedHost
                    : address.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostAddress() : host;
            server = HttpServer.create(new InetSocketAddress(address, port), 0);
            advertised = Utils.formatAddress(name, server.getAddress().getPort());
            guard = new Guard(address.isLoopbackAddress(), token, advertised);
        } catch (IOException e) {
            throw new UserError(
                    "cannot listen on " + host + ", port " + port + " (" + e.getMessage()
                            + "); choose another with --port or --host",
                    e);
        }
        threads = Executors.newFixedThreadPool(THREADS);
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    /** The host and port at which other instances reach it. */
    public String advertised() {
        return advertised;
    }

    public String url() {
        return "http://" + advertised + "/";
    }

    public void serve(Service started) {
        api = new Api(started, token);
        service = started;
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply;
            try {
                reply = answer(exchange);
            } catch (RuntimeException e) {
                LOG.error("A request failed", e);
                reply = Reply.error(500, "the request failed; the service's log has the cause");
            }
            reply.send(exchange);
        }
    }

    private Reply answer(HttpExchange exchange) {
        if (guard.isForeign(exchange)) {
            return Reply.error(403, "this server listens on loopback, and answers to localhost only");
        }
        if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            return Reply.error(405, "everything here is read-only");
        }
        Service running = service;
        String problem = running == null ? "starting" : running.problem();
        return switch (exchange.getRequestURI().getRawPath()) {
            case "/live" -> running == null || running.isLive() ? Reply.text(200, "live") : Reply.text(503, "failed");
            case "/ready" ->
                problem == null
                        ? Reply.text(200, "ready")
                        : Reply.text(503, running == null || running.isLive() ? problem : "failed");
            case "/metrics" ->
                running == null
                        ? Reply.text(503, "starting")
                        : new Reply(
                                200,
                                "text/plain; version=0.0.4; charset=utf-8",
                                running.meters().scrape().getBytes(UTF_8));
            default ->
                guard.admits(exchange)
                        ? guarded(exchange)
                        : Reply.error(401, "this needs the token, as a bearer token or as the password");
        };
    }

    private Reply guarded(HttpExchange exchange) {
        URI uri = exchange.getRequestURI();
        if (!uri.getRawPath().startsWith("/api/")) {
            return Pages.get(uri.getRawPath());
        }
        // The fourth part is a key, and may have slashes of its own.
        List<String> path = Arrays.stream(
                        uri.getRawPath().substring("/api/".length()).split("/", 4))
                .map(part -> decode(part.replace("+", "%2B")))
                .toList();
        Map<String, String> query = Stream.ofNullable(uri.getRawQuery())
                .flatMap(text -> Arrays.stream(text.split("&", -1)))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> decode(pair[1]), (first, second) -> first));
        Api running = api;
        return running == null
                ? Reply.error(503, "starting")
                : running.answer(path, query, exchange.getRequestHeaders().containsKey(Peers.FORWARDED));
    }

    /** The server reads a request's bytes as Latin-1, so a key that came unescaped is put right here too. */
    private static String decode(String text) {
        return new String(
                URLDecoder.decode(text, StandardCharsets.ISO_8859_1).getBytes(StandardCharsets.ISO_8859_1), UTF_8);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        Optional.ofNullable(api).ifPresent(Api::close);
    }
}
