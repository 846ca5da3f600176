package dev.trellis.support;

import static org.awaitility.Awaitility.await;

import dev.trellis.service.broker.EmbeddedBroker;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/** A broker in a process of its own: its folder, its port, and then any settings as KEY=VALUE. */
public final class BrokerMain {
    private BrokerMain() {}

    public static void main(String[] arguments) {
        EmbeddedBroker.start(
                Path.of(arguments[0]),
                Integer.parseInt(arguments[1]),
                Stream.of(arguments)
                        .skip(2)
                        .map(setting -> setting.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    /** Waits until a cluster has so many brokers, and returns a way to reach it. */
    public static Cluster connect(String address, String name, int brokers) {
        Cluster cluster = new Cluster(Map.of("bootstrap.servers", address), new Topics(name), null);
        try (Admin admin = cluster.admin()) {
            await().atMost(Duration.ofMinutes(2))
                    .ignoreExceptions()
                    .until(() -> admin.describeCluster().nodes().get().size() >= brokers);
        }
        return cluster;
    }
}
