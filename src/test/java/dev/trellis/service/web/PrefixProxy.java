package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.trellis.support.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** A reverse proxy on loopback that serves a dashboard under a path prefix, and nothing outside it. */
final class PrefixProxy implements AutoCloseable {
    private static final String PREFIX = "/tools/trellis/";

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    PrefixProxy(String target) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext(PREFIX, exchange -> forward(exchange, target));
        server.setExecutor(threads);
        server.start();
    }

    private static void forward(HttpExchange exchange, String target) throws IOException {
        try (exchange) {
            HttpResponse<String> answer =
                    Child.get(target + exchange.getRequestURI().toString().substring(PREFIX.length()));
            Stream.of("Content-Type", "Content-Security-Policy", "Cache-Control")
                    .forEach(name -> exchange.getResponseHeaders()
                            .put(name, answer.headers().allValues(name)));
            byte[] body = answer.body().getBytes(UTF_8);
            exchange.sendResponseHeaders(answer.statusCode(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + PREFIX;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
