package dev.trellis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.models.ModelStore;
import dev.trellis.service.wire.Channel;
import dev.trellis.support.Samples;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares what a read_committed consumer sees with the oracle, and counts each kind of difference. */
final class Audit {
    private final Cluster cluster;
    private final Traffic traffic;
    private final Map<String, Long> faults = new TreeMap<>();

    Audit(Cluster cluster, Traffic traffic) {
        this.cluster = cluster;
        this.traffic = traffic;
    }

    /** Empty if nothing is lost, repeated or wrong. */
    Map<String, Long> run() {
        List<BitSet> beliefs = sets();
        read(Channel.BELIEFS, belief -> {
            DoubleArrayList expected = traffic.logLikelihoods.get(key(belief));
            int index = belief.path("index").asInt();
            once("beliefs", beliefs.get(key(belief)), index);
            count(
                    "beliefs wrong",
                    index < expected.size()
                                    && expected.getDouble(index)
                                            == belief.path("logLikelihood").asDouble()
                            ? 0
                            : 1);
        });
        List<BitSet> decoded = sets();
        read(
                Channel.DECODED,
                run -> IntStream.rangeClosed(
                                run.path("from").asInt(), run.path("to").asInt())
                        .forEach(index -> {
                            List<String> expected = traffic.paths.get(key(run));
                            once("decoded", decoded.get(key(run)), index);
                            count(
                                    "decoded wrong",
                                    index < expected.size()
                                                    && expected.get(index)
                                                            .equals(run.path("state")
                                                                    .asText())
                                            ? 0
                                            : 1);
                        }));
        for (int key = 0; key < Traffic.KEYS; key++) {
            complete("beliefs", beliefs.get(key), traffic.paths.get(key).size());
            complete("decoded", decoded.get(key), traffic.paths.get(key).size());
        }
        classifications();
        rejections();
        new AlertsAudit(cluster, traffic, this::count).run();
        return faults;
    }

    private void classifications() {
        BitSet ids = new BitSet();
        read(
                Channel.CLASSIFICATIONS,
                result -> once("classifications", ids, result.path("id").asInt()));
        complete("classifications", ids, traffic.classified);
        double[] expected = Samples.counts(Model.of(
                "c",
                ((ClassifierDefinition) traffic.classifier.definition()).knowing(traffic.learned.knowledge(), null)));
        try (ModelStore store = ModelStore.open(cluster)) {
            double[] learned = Samples.counts(store.learned("c"));
            count(
                    "counts wrong",
                    learned.length != expected.length
                            ? expected.length
                            : IntStream.range(0, learned.length)
                                    .filter(i -> Math.abs(learned[i] - expected[i]) > 1e-8)
                                    .count());
        }
    }

    private void rejections() {
        BitSet numbers = new BitSet();
        read(Channel.REJECTED, rejection -> {
            Matcher number = Pattern.compile("bad (\\d+)")
                    .matcher(new String(
                            Base64.getDecoder()
                                    .decode(rejection.path("original").asText("")),
                            UTF_8));
            if (number.find()) {
                once("rejections", numbers, Integer.parseInt(number.group(1)));
            } else {
                count("good records rejected as " + rejection.path("reason").asText(), 1);
            }
        });
        complete("rejections", numbers, traffic.bad);
    }

    private static List<BitSet> sets() {
        return Stream.generate(BitSet::new).limit(Traffic.KEYS).toList();
    }

    private static int key(JsonNode result) {
        return Integer.parseInt(result.path("key").asText().substring(1));
    }

    private void read(Channel channel, Consumer<JsonNode> action) {
        try (TopicReader reader = new TopicReader(cluster, cluster.topics().of(channel))) {
            reader.readToEnd(record -> action.accept(reader.json(record)));
        }
    }

    private void once(String what, BitSet seen, int number) {
        count(what + " repeated", seen.get(number) ? 1 : 0);
        seen.set(number);
    }

    private void complete(String what, BitSet seen, int expected) {
        count(what + " lost", expected - seen.get(0, expected).cardinality());
    }

    private void count(String fault, long more) {
        if (more > 0) {
            faults.merge(fault, more, Long::sum);
        }
    }
}
