package dev.trellis.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.support.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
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
