package dev.trellis.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.trellis.service.broker.EmbeddedBroker;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that a test or a benchmark has started, with its output in a file. */
public final class Child implements AutoCloseable {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofSeconds(2))
            .build();
    private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
    }

    private final Process process;
    private final Path log;

    public Child(Path log, Map<String, String> environment, List<?> command) {
        this.log = log;
        ProcessBuilder builder = new ProcessBuilder(
                        command.stream().map(Object::toString).toList())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        RUNNING.add(process);
    }

    /** The launcher, with some flags for its JVM. */
    public static Child trellis(Path log, String javaOptions, Object... arguments) {
        return new Child(
                log,
                Map.of("JAVA_OPTS", javaOptions, "JAVA_HOME", System.getProperty("java.home")),
                Stream.concat(Stream.of(Path.of("bin/trellis").toAbsolutePath()), Stream.of(arguments))
                        .toList());
    }

    /** A main class from this class path. */
    public static Child java(Path log, String options, Class<?> main, Object... arguments) {
        return new Child(
                log,
                Map.of(),
                Stream.of(
                                Stream.of(Path.of(System.getProperty("java.home"), "bin", "java")),
                                Stream.of((options.isEmpty() ? "-XX:+UseParallelGC" : options).split(" ", -1)),
                                Stream.of("-cp", System.getProperty("java.class.path"), main.getName()),
                                Stream.of(arguments))
                        .flatMap(part -> part)
                        .toList());
    }

    public static int freePort() {
        return EmbeddedBroker.claim(0);
    }

    /** Whether a program is on the PATH. */
    public static boolean installed(String program) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }

    /** The answer of a server on loopback, or null if there is none. */
    public static HttpResponse<String> get(String url, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).timeout(Duration.ofSeconds(10));
        try {
            return HTTP.send(
                    (headers.length == 0 ? request : request.headers(headers)).build(),
                    HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            return null;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static boolean isReady(int port) {
        HttpResponse<String> response = get("http://127.0.0.1:" + port + "/ready");
        return response != null && response.statusCode() == 200;
    }

    /** The sum of the series whose lines begin with a text. It fails if there is none, as after a misspelling. */
    public static double metric(String scrape, String start) {
        return sum(scrape, start).orElseThrow(() -> new AssertionError("no series begins with " + start));
    }

    public static double metric(int port, String start) {
        return findMetric(port, start)
                .orElseThrow(() -> new AssertionError("port " + port + " serves no series that begins with " + start));
    }

    /** For polling: empty while the server does not answer, or does not have the series yet. */
    public static OptionalDouble findMetric(int port, String start) {
        HttpResponse<String> response = get("http://127.0.0.1:" + port + "/metrics");
        return response == null ? OptionalDouble.empty() : sum(response.body(), start);
    }

    private static OptionalDouble sum(String scrape, String start) {
        return scrape.lines()
                .filter(line -> line.startsWith(start))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .reduce(Double::sum);
    }

    public Child awaitReady(int port) {
        await().atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(50))
                .until(() -> isReady(port) || !isAlive());
        if (!isAlive()) {
            throw new IllegalStateException("it ended: " + output());
        }
        return this;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    /** Sends a signal by name, such as STOP. */
    public void signal(String name) {
        new Child(log, Map.of(), List.of("sh", "-c", "kill -" + name + " " + process.pid())).finish();
    }

    /** Waits for its end, and returns its exit status. */
    public int finish() {
        int status = process.onExit().orTimeout(15, TimeUnit.MINUTES).join().exitValue();
        RUNNING.remove(process);
        return status;
    }

    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The most memory that it has had resident, in MiB; 0 once it has ended. Linux only. */
    public long peakMebibytes() {
        try {
            return Files.readAllLines(Path.of("/proc/" + pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10)
                    .sum();
        } catch (IOException e) {
            return 0;
        }
    }

    /** Kills it, as kill -9 does. */
    @Override
    public void close() {
        process.destroyForcibly();
        finish();
    }
}
