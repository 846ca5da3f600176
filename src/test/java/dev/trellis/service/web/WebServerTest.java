package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.support.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WebServerTest {
    @Test
    void onLoopbackAForeignHostIsRefused() throws IOException {
        try (WebServer server = new WebServer("127.0.0.1", 0, null, null);
                Socket socket = new Socket(
                        InetAddress.getLoopbackAddress(),
                        URI.create(server.url()).getPort())) {
            socket.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: example.com\r\nConnection: close\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403");
            assertThat(Child.get(server.url()).body())
                    .contains("<title>Trellis</title>")
                    .doesNotContain("//");
            assertThat(Stream.of("live", "ready", "uPlot.min.css", "Pages.class", "..%2Fcli%2FMain.class")
                            .map(path -> Child.get(server.url() + path).statusCode()))
                    .containsExactly(200, 503, 200, 404, 404);
        }
    }

    private static Socket send(WebServer server, String text) throws IOException {
        Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort());
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    private static String answer(WebServer server, String request) throws IOException {
        try (Socket socket = send(server, request + " HTTP/1.0\r\n\r\n")) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    /** There are more of them than threads, and each is still open after /live has been answered. */
    @Test
    void halfSentRequestsHoldNoThread() throws IOException {
        List<Socket> waiting = new ArrayList<>();
        try (WebServer server = new WebServer("127.0.0.1", 0, null, null)) {
            for (int i = 0; i < 300; i++) {
                waiting.add(send(server, "GET /live HTTP/1.0\r\nAccept: te"));
            }
            assertThat(answer(server, "GET /live")).startsWith("HTTP/1.1 200");
            for (Socket socket : waiting) {
                try (socket) {
                    socket.getOutputStream().write("xt/plain\r\n\r\n".getBytes(UTF_8));
                    assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                            .endsWith("live\n");
                }
            }
        }
    }

    @Test
    void headHasTheStatusOfGetAndRefusalsAreJson() throws IOException {
        try (WebServer server = new WebServer("127.0.0.1", 0, null, null)) {
            assertThat(answer(server, "HEAD /ready")).startsWith("HTTP/1.1 503").endsWith("\r\n\r\n");
            assertThat(answer(server, "POST /live")).startsWith("HTTP/1.1 405").contains("{\"error\":");
            assertThat(answer(server, "GET /api/models"))
                    .startsWith("HTTP/1.1 503")
                    .contains("starting");
            assertThat(answer(server, "GET /api/no/thing"))
                    .startsWith("HTTP/1.1 404")
                    .contains("Content-Security-Policy", "{\"error\":\"no such page\"}");
        }
    }

    @Test
    void aPortInUseIsNamedWithItsCause() {
        try (WebServer server = new WebServer("127.0.0.1", 0, null, null)) {
            assertThatThrownBy(() ->
                            new WebServer("127.0.0.1", URI.create(server.url()).getPort(), null, null))
                    .hasMessageContainingAll("already in use", "choose another with --port");
        }
    }

    @Test
    void anyOtherAddressNeedsATokenForThePageAndTheApiOnly() {
        assertThatThrownBy(() -> new WebServer("0.0.0.0", 0, null, null)).hasMessageContaining("TRELLIS_TOKEN");
        try (WebServer server = new WebServer("127.0.0.1", 0, "secret", null)) {
            assertThat(Stream.of("", "api/models", "live")
                            .map(path -> Child.get(server.url() + path, "Authorization", "Bearer wrong")
                                    .statusCode()))
                    .containsExactly(401, 401, 200);
            assertThat(Stream.of(
                                    "Bearer secret",
                                    "Basic " + Base64.getEncoder().encodeToString("anyone:secret".getBytes(UTF_8)))
                            .map(credentials -> Child.get(server.url(), "Authorization", credentials)
                                    .statusCode()))
                    .containsOnly(200);
        }
    }
}
