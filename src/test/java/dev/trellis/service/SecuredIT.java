package dev.trellis.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.service.broker.EmbeddedBroker;
import dev.trellis.support.BrokerMain;
import dev.trellis.support.Child;
import dev.trellis.support.Run;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** SASL over TLS, as a user who may read and write the service's topics but create none. */
class SecuredIT {
    private static final String PASSWORD = "hunter2-secret";
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    @TempDir
    Path folder;

    private Map<String, String> brokerSettings(int port, int securePort, Path keys) {
        int controller = Child.freePort();
        return Map.of(
                "listeners",
                "PLAINTEXT://127.0.0.1:" + port + ",SASL_SSL://127.0.0.1:" + securePort + ",CONTROLLER://127.0.0.1:"
                        + controller,
                "controller.quorum.voters",
                "1@127.0.0.1:" + controller,
                "listener.security.protocol.map",
                "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms",
                "PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config",
                LOGIN + "user_trellis=\"" + PASSWORD + "\";",
                "ssl.keystore.location",
                keys.toString(),
                "ssl.keystore.password",
                PASSWORD,
                "authorizer.class.name",
                "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users",
                "User:ANONYMOUS");
    }

    private static Stream<AclBinding> allow(ResourceType type, AclOperation... operations) {
        return Stream.of(operations)
                .map(operation -> new AclBinding(
                        new ResourcePattern(type, "trellis", PatternType.PREFIXED),
                        new AccessControlEntry("User:trellis", "*", operation, AclPermissionType.ALLOW)));
    }

    @Test
    void itNamesWhatIsMissingThenRunsAndShowsNoPassword() throws Exception {
        Path keys = folder.resolve("keys.p12");
        new Child(
                        folder.resolve("keytool.log"),
                        Map.of(),
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "keytool"),
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=test",
                                "-ext",
                                "SAN=ip:127.0.0.1",
                                "-keystore",
                                keys,
                                "-storepass",
                                PASSWORD))
                .finish();
        int port = Child.freePort();
        int securePort = Child.freePort();
        Path properties = Files.writeString(
                folder.resolve("client.properties"),
                String.join(
                        "\n",
                        "bootstrap.servers=127.0.0.1:" + securePort,
                        "security.protocol=SASL_SSL",
                        "sasl.mechanism=PLAIN",
                        "sasl.jaas.config=" + LOGIN + "username=\"trellis\" password=\"" + PASSWORD + "\";",
                        "ssl.truststore.location=" + keys,
                        "ssl.truststore.password=" + PASSWORD));
        try (EmbeddedBroker broker =
                        EmbeddedBroker.start(folder.resolve("kafka"), port, brokerSettings(port, securePort, keys));
                Admin admin = BrokerMain.connect(broker.address(), "trellis", 1).admin()) {
            admin.createAcls(Stream.of(
                                    allow(ResourceType.TOPIC, AclOperation.READ, AclOperation.WRITE),
                                    allow(ResourceType.GROUP, AclOperation.READ),
                                    allow(ResourceType.TRANSACTIONAL_ID, AclOperation.WRITE))
                            .flatMap(acls -> acls)
                            .toList())
                    .all()
                    .get();
            Object[] serve = {
                "serve",
                "--command-config",
                properties,
                "--data",
                folder.resolve("data"),
                "--model",
                "examples/boxes.yaml",
                "--partitions",
                2,
                "--port",
                Child.freePort()
            };
            String refusal = Run.of(serve).err();
            assertThat(refusal)
                    .contains("may not create topics", "trellis.models (partitions: 1, compacted)")
                    .hasLineCount(1);
            admin.createTopics(Pattern.compile("(trellis\\S+) \\(partitions: (\\d+)(, compacted)?")
                            .matcher(refusal)
                            .results()
                            .map(topic -> new NewTopic(topic.group(1), Integer.parseInt(topic.group(2)), (short) 1)
                                    .configs(topic.group(3) == null ? Map.of() : Map.of("cleanup.policy", "compact")))
                            .toList())
                    .all()
                    .get();

            try (Child service =
                    Child.trellis(folder.resolve("serve.log"), "", serve).awaitReady((int) serve[serve.length - 1])) {
                Run.of("send", "boxes", "examples/boxes.csv", "--end", "--command-config", properties)
                        .lines();
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> Run.of(
                                        "tail", "decoded", "--from-beginning", "--exit", "--command-config", properties)
                                .out()
                                .contains("\"closed\":\"end\""));
                assertThat(service.output()
                                + Child.get("http://127.0.0.1:" + serve[serve.length - 1] + "/metrics")
                                        .body())
                        .doesNotContain(PASSWORD);
            }
            assertThat(Run.of(
                                    "model",
                                    "list",
                                    "--command-config",
                                    properties,
                                    "-X",
                                    "sasl.jaas.config=" + LOGIN + "username=\"trellis\" password=\"wrong-one\";")
                            .err())
                    .contains("Authentication failed")
                    .doesNotContain("wrong-one");
            assertThat(Run.of(
                                    "model",
                                    "list",
                                    "--command-config",
                                    properties,
                                    "-X",
                                    "sasl.jaas.config=" + LOGIN + "password " + PASSWORD + " x;")
                            .err())
                    .contains("sasl.jaas.config is not valid")
                    .doesNotContain(PASSWORD);
        }
    }
}
