package dev.trellis.service.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A real KRaft broker and controller on loopback. It keeps its data in a folder and syncs every write to disk. */
public final class EmbeddedBroker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaRaftServer server;
    private final int port;

    private EmbeddedBroker(KafkaRaftServer server, int port) {
        this.server = server;
        this.port = port;
    }

    /** Starts one on a port, or on any free one for 0. */
    public static EmbeddedBroker start(Path folder, int port) {
        return start(folder, port, Map.of());
    }

    /** Starts one with some broker settings changed. */
    public static EmbeddedBroker start(Path folder, int wanted, Map<String, String> overrides) {
        int port = claim(wanted);
        Map<String, String> settings = settings(folder, port, claim(0));
        settings.putAll(overrides);
        format(
                folder,
                Integer.parseInt(requireNonNull(settings.get("node.id"))),
                Objects.requireNonNullElseGet(
                        settings.remove("cluster.id"), () -> Uuid.randomUuid().toString()));
        CleanStop.verify(folder);
        KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
        server.startup();
        return new EmbeddedBroker(server, port);
    }

    /** Tries the port first, because the broker would answer one in use with pages of stack traces. */
    public static int claim(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getAllByName(HOST)[0])) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UserError(
                    "the embedded broker cannot listen on port " + port + " (" + e.getMessage()
                            + "); choose another with --kafka-port, or use a running broker with --bootstrap-server",
                    e);
        }
    }

    private static Map<String, String> settings(Path folder, int port, int controllerPort) {
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("log.dirs", folder.toAbsolutePath().toString());
        settings.put(
                "listeners",
                "PLAINTEXT://" + HOST + ":" + port + "," + CONTROLLER + "://" + HOST + ":" + controllerPort);
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("controller.quorum.voters", "1@" + HOST + ":" + controllerPort);
        settings.put("auto.create.topics.enable", "true");
        settings.put("log.flush.interval.messages", "1");
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("share.coordinator.state.topic.replication.factor", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");
        // The service may be stopped for long, and must not then start over from the oldest record.
        settings.put(
                "offsets.retention.minutes", Long.toString(Duration.ofDays(3650).toMinutes()));
        // The broker cannot tell what has been read, so it deletes nothing but what Retention asks for.
        settings.put("log.retention.ms", "-1");
        // Results come at many megabytes a second, and would pass their cap by far in the usual five minutes.
        settings.put("log.retention.check.interval.ms", "10000");
        settings.put("log.segment.bytes", Integer.toString(128 << 20));
        settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(32 << 20));
        // These let it start, and start again after kill -9, within seconds.
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("broker.session.timeout.ms", "2000");
        settings.put("broker.heartbeat.interval.ms", "200");
        // A transaction's first write waits this long whenever the last one's markers are still being written.
        settings.put("add.partitions.to.txn.retry.backoff.ms", "2");
        settings.put("num.network.threads", "2");
        settings.put("num.io.threads", "4");
        return settings;
    }

    private static void format(Path folder, int node, String clusterId) {
        String path = folder.toAbsolutePath().toString();
        if (path.contains(",")) {
            throw new UserError(
                    path + ": Kafka cannot use a folder with a comma in its path; choose another with --data");
        }
        if (Files.exists(folder.resolve("meta.properties"))) {
            return;
        }
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(node)
                    .setClusterId(clusterId)
                    .setControllerListenerName(CONTROLLER)
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .setMetadataLogDirectory(path)
                    .addDirectory(path)
                    .run();
        } catch (Exception e) {
            throw new UserError(path + ": cannot prepare the broker's folder: " + e.getMessage(), e);
        }
    }

    public String address() {
        return HOST + ":" + port;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }
}
