package dev.trellis.cli;

import static java.util.Objects.requireNonNull;

import dev.trellis.files.RocksDbLibrary;
import dev.trellis.model.Model;
import dev.trellis.service.Service;
import dev.trellis.service.ServiceSettings;
import dev.trellis.service.broker.EmbeddedBroker;
import dev.trellis.service.broker.Retention;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.web.WebServer;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Source;
import java.util.ArrayDeque;
import java.util.List;
import org.apache.kafka.clients.CommonClientConfigs;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** All that runs in one process: the data folder, the embedded broker if there is one, the service and its HTTP server. */
public final class Instance implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Instance.class);
    private static final int EMBEDDED_PARTITIONS = 4;
    private static final int CLUSTER_PARTITIONS = 12;

    private final ArrayDeque<AutoCloseable> parts = new ArrayDeque<>();
    private @Nullable Service service;
    private @Nullable WebServer web;

    private Instance() {}

    /** Starts what {@code trellis serve} would with these flags, and returns once it is processing. */
    public static Instance serve(Terminal terminal, String... flags) throws InterruptedException {
        ServeCommand command = new ServeCommand();
        new CommandLine(command).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(flags);
        Instance instance = start(command, command.readModels(terminal), terminal);
        instance.service().awaitReady();
        return instance;
    }

    static Instance start(ServeCommand flags, List<Model> models, Terminal terminal) {
        Instance instance = new Instance();
        try {
            instance.open(flags, models, terminal);
            return instance;
        } catch (RuntimeException e) {
            instance.close();
            throw e;
        }
    }

    private void open(ServeCommand flags, List<Model> models, Terminal terminal) {
        List<Source> sources = flags.kafka.configure(terminal).sources();
        boolean embedded = !flags.kafka.properties(terminal).containsKey(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG);
        DataFolder data = keep(new DataFolder(flags.data));
        RocksDbLibrary.load();
        WebServer server = new WebServer(flags.host, flags.port, flags.token, flags.advertisedHost);
        web = server;
        try {
            Cluster cluster = flags.kafka.cluster(
                    terminal,
                    embedded
                            ? keep(EmbeddedBroker.start(data.broker(), flags.kafkaPort))
                                    .address()
                            : "");
            if (embedded) {
                cluster.createMissing(sources.stream().map(Source::topic).toList(), EMBEDDED_PARTITIONS);
            }
            String defaultModel = flags.defaultModel == null && models.size() == 1
                    ? models.get(0).name()
                    : flags.defaultModel;
            service = keep(Service.start(
                    cluster,
                    new ServiceSettings(
                            models,
                            defaultModel,
                            sources,
                            flags.format,
                            flags.threads,
                            flags.partitions,
                            embedded ? EMBEDDED_PARTITIONS : CLUSTER_PARTITIONS,
                            flags.standbys,
                            data.state(),
                            flags.instanceId == null ? data.instance() : flags.instanceId,
                            embedded || flags.instanceId != null,
                            server.advertised(),
                            flags.resumeAt)));
            if (embedded) {
                keep(Retention.start(cluster.address(), cluster.topics().name(), resultTopics(cluster, sources)));
            }
            server.serve(service);
        } finally {
            keep(server);
        }
    }

    /** A result topic that is also a source holds input, and the table of states is compacted, so those are left out. */
    private static List<String> resultTopics(Cluster cluster, List<Source> sources) {
        return Channel.OUTPUTS.stream()
                .filter(channel -> channel != Channel.STATES)
                .map(cluster.topics()::of)
                .filter(topic ->
                        sources.stream().noneMatch(source -> source.topic().equals(topic)))
                .toList();
    }

    private <T extends AutoCloseable> T keep(T part) {
        parts.push(part);
        return part;
    }

    public Service service() {
        return requireNonNull(service);
    }

    /** The address of the dashboard. */
    public String url() {
        return requireNonNull(web).url();
    }

    /** Runs until a signal ends the process, or throws the cause of the service's failure. */
    void runUntilStopped() throws InterruptedException {
        service().awaitReady();
        LOG.info("Ready: Kafka at {}, dashboard at {}", service().cluster().address(), url());
        throw service().failure().join();
    }

    @Override
    public synchronized void close() {
        Service.closeAll(parts);
    }
}
