package dev.trellis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.wire.SchemaRegistry;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags of every command that talks to Kafka. */
final class KafkaOptions {
    private static final String EMBEDDED = "127.0.0.1:9092";

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--bootstrap-server",
            paramLabel = "HOST:PORT",
            description = "Kafka's address. Default: the embedded broker's, " + EMBEDDED + ".")
    @Nullable
    String bootstrapServer;

    @Option(
            names = "--command-config",
            paramLabel = "FILE",
            description = "A properties file of native Kafka settings, such as those for TLS and SASL.")
    @Nullable
    Path commandConfig;

    @Option(names = "-X", paramLabel = "KEY=VALUE", description = "One native Kafka setting.")
    List<String> overrides = new ArrayList<>();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The prefix of the topics, and the application id. Default: trellis.")
    String name = "trellis";

    @Option(
            names = "--schema-registry-url",
            paramLabel = "URL",
            description = "Read and write Avro in Confluent's framing, with this registry.")
    @Nullable
    String registryUrl;

    @Option(
            names = "--schema-registry-user",
            paramLabel = "USER:PASSWORD",
            description = "Basic authentication for the registry.")
    @Nullable
    String registryUser;

    @Option(
            names = "--schema-registry-token",
            paramLabel = "TOKEN",
            description = "Bearer authentication for the registry.")
    @Nullable
    String registryToken;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Settings and sources. Default: trellis.yaml, if there is one.")
    @Nullable
    Path config;

    private @Nullable Configuration configuration;

    /** The defaults, whatever files and variables there are. */
    static KafkaOptions unconfigured() {
        KafkaOptions options = new KafkaOptions();
        options.configuration = Configuration.NONE;
        return options;
    }

    /** Reads the configuration file, once, which fills in the command's flags that are unset. */
    Configuration configure(Terminal terminal) {
        if (configuration == null) {
            configuration = Configuration.apply(config, command, terminal.environment());
        }
        return configuration;
    }

    /** The native settings. They name no broker unless the user did. */
    Map<String, String> properties(Terminal terminal) {
        Map<String, String> properties = new HashMap<>(configure(terminal).kafka());
        if (commandConfig != null) {
            Properties file = new Properties();
            terminal.reading(commandConfig, (in, unused) -> {
                        file.load(new InputStreamReader(
                                BOMInputStream.builder().setInputStream(in).get(), UTF_8));
                        return file;
                    })
                    .stringPropertyNames()
                    .forEach(key -> properties.put(key, file.getProperty(key)));
        }
        for (String setting : overrides) {
            int equals = setting.indexOf('=');
            if (equals < 1) {
                throw new ParameterException(command.commandLine(), "-X takes KEY=VALUE");
            }
            properties.put(setting.substring(0, equals), setting.substring(equals + 1));
        }
        if (bootstrapServer != null) {
            properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServer);
        }
        return properties;
    }

    /** The cluster that the user named, or else the one at this address. */
    Cluster cluster(Terminal terminal, String embedded) {
        Map<String, String> properties = properties(terminal);
        properties.putIfAbsent(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, embedded);
        return new Cluster(
                properties,
                new Topics(name),
                registryUrl == null ? null : new SchemaRegistry(registryUrl, registryUser, registryToken));
    }

    /** Runs a client's work, with Kafka's failures as one line each. */
    <T> T with(Terminal terminal, Function<Cluster, T> work) {
        Cluster cluster = cluster(
                terminal,
                configure(terminal)
                        .kafkaPort(terminal.environment())
                        .map(port -> "127.0.0.1:" + port)
                        .orElse(EMBEDDED));
        try {
            return work.apply(cluster);
        } catch (KafkaException e) {
            throw cluster.explain(e);
        }
    }
}
