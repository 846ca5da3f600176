package dev.trellis.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.trellis.service.wire.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The part of the schema registry's API that clients need, on loopback. */
public final class StandInRegistry implements AutoCloseable {
    public volatile boolean down;
    public volatile String authorization;
    public final Set<String> subjects = ConcurrentHashMap.newKeySet();

    private final HttpServer server;
    private final List<String> schemas = new CopyOnWriteArrayList<>();

    public StandInRegistry() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                ObjectNode answer = answer(exchange);
                byte[] body = answer.toString().getBytes(UTF_8);
                exchange.sendResponseHeaders(
                        answer.has("error_code") ? answer.path("error_code").asInt() / 100 : 200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Gives a schema a new id, which no client can have cached. */
    public synchronized int add(String schema) {
        schemas.add(schema);
        return schemas.size();
    }

    public static UUID guid(int id) {
        return new UUID(7, id);
    }

    private ObjectNode answer(HttpExchange exchange) throws IOException {
        ObjectNode answer = Json.mapper().createObjectNode();
        String[] path = exchange.getRequestURI().getPath().split("/", -1);
        if (down
                || (authorization != null
                        && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization")))) {
            return answer.put("error_code", down ? 50_301 : 40_101);
        }
        int id;
        if (exchange.getRequestMethod().equals("POST")) {
            String schema = Json.mapper()
                    .readTree(exchange.getRequestBody())
                    .path("schema")
                    .asText();
            subjects.add(path[2]);
            id = schemas.contains(schema) ? schemas.indexOf(schema) + 1 : add(schema);
        } else {
            id = path.length < 4
                    ? 0
                    : path[2].equals("guids")
                            ? (int) UUID.fromString(path[3]).getLeastSignificantBits()
                            : path[2].equals("ids") ? Integer.parseInt(path[3]) : 0;
        }
        return id < 1 || id > schemas.size()
                ? answer.put("error_code", 40_403).put("message", "Schema not found")
                : answer.put("id", id).put("guid", guid(id).toString()).put("schema", schemas.get(id - 1));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
