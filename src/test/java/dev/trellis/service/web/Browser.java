package dev.trellis.service.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.service.wire.Json;
import dev.trellis.support.Child;
import dev.trellis.support.Run;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** One page of headless Chromium, driven over its DevTools protocol. */
final class Browser implements AutoCloseable {
    /** What scripts have thrown, and what the security policy has refused. */
    final List<String> errors = new CopyOnWriteArrayList<>();

    private final Child process;
    private final WebSocket socket;
    private final Map<Integer, CompletableFuture<JsonNode>> answers = new ConcurrentHashMap<>();
    private int lastId;

    Browser(Path folder) {
        int port = Child.freePort();
        List<Object> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + folder.resolve("profile"),
                "--remote-debugging-port=" + port,
                "about:blank"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        process = new Child(folder.resolve("chromium.log"), Map.of(), command);
        String page =
                await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> pageAt(port), address -> true);
        socket = HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()
                .newWebSocketBuilder()
                .buildAsync(URI.create(page), new Listener())
                .join();
        call("Runtime.enable", Map.of());
        call("Log.enable", Map.of());
        call("Emulation.setFocusEmulationEnabled", Map.of("enabled", true));
    }

    private static String pageAt(int port) {
        return Run.parse(Child.get("http://127.0.0.1:" + port + "/json").body())
                .valueStream()
                .filter(target -> target.path("type").asText().equals("page"))
                .findFirst()
                .orElseThrow()
                .path("webSocketDebuggerUrl")
                .asText();
    }

    private final class Listener implements WebSocket.Listener {
        private final StringBuilder parts = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            parts.append(part);
            if (last) {
                receive(Run.parse(parts.toString()));
                parts.setLength(0);
            }
            from.request(1);
            return null;
        }
    }

    private void receive(JsonNode message) {
        if (message.has("id")) {
            answers.remove(message.path("id").asInt()).complete(message.path("result"));
        } else if (message.path("method").asText().equals("Runtime.exceptionThrown")
                || message.at("/params/entry/source").asText().equals("security")) {
            errors.add(message.toString());
        }
    }

    private JsonNode call(String method, Map<String, ?> parameters) {
        CompletableFuture<JsonNode> answer = new CompletableFuture<>();
        answers.put(++lastId, answer);
        socket.sendText(json(Map.of("id", lastId, "method", method, "params", parameters)), true)
                .join();
        return answer.orTimeout(30, TimeUnit.SECONDS).join();
    }

    private static String json(Object value) {
        return Json.mapper().valueToTree(value).toString();
    }

    /** The value of a JavaScript expression, as text. */
    String evaluate(String expression) {
        return call("Runtime.evaluate", Map.of("expression", expression, "returnByValue", true))
                .at("/result/value")
                .asText();
    }

    void open(String url) {
        call("Page.navigate", Map.of("url", url));
    }

    void reload() {
        evaluate("window.old = true");
        call("Page.reload", Map.of());
        await().until(() -> evaluate("window.old === undefined").equals("true"));
    }

    void resize(int width, int height) {
        call(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    /** An element's visible text, with each run of white space as one space. */
    String text(String selector) {
        return evaluate("document.querySelector(" + json(selector) + ")?.innerText ?? ''")
                .replaceAll("\\s+", " ");
    }

    int count(String selector) {
        return Integer.parseInt(evaluate("document.querySelectorAll(" + json(selector) + ").length"));
    }

    /** Waits until an element has all these texts, and returns its whole text. */
    String shows(String selector, String... texts) {
        eventually(() -> assertThat(text(selector))
                .as("%s, with errors %s", selector, errors)
                .contains(texts));
        return text(selector);
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(30)).pollDelay(Duration.ZERO).untilAsserted(assertion);
    }

    /** Clicks the first of these elements that has a text. */
    void click(String selector, String text) {
        String found = "[...document.querySelectorAll(%s)].find(one => one.textContent.includes(%s))"
                .formatted(json(selector), json(text));
        eventually(
                () -> assertThat(evaluate(found + " !== undefined")).as(found).isEqualTo("true"));
        evaluate(found + ".click()");
    }

    void type(String selector, String text) {
        evaluate("document.querySelector(" + json(selector) + ").focus()");
        call("Input.insertText", Map.of("text", text));
    }

    void tab() {
        Stream.of("keyDown", "keyUp")
                .forEach(type ->
                        call("Input.dispatchKeyEvent", Map.of("type", type, "key", "Tab", "windowsVirtualKeyCode", 9)));
    }

    /** Keeps a picture of the whole page for people to look at, in target/screenshots. */
    void photograph(String name) throws IOException {
        String picture = call("Page.captureScreenshot", Map.of("captureBeyondViewport", true))
                .path("data")
                .asText();
        Files.write(
                Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
                Base64.getDecoder().decode(picture));
    }

    /** Asks first, because a killed browser leaves its helpers writing to the profile. */
    @Override
    public void close() {
        socket.abort();
        process.signal("TERM");
        process.finish();
    }
}
