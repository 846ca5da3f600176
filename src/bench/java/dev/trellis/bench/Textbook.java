package dev.trellis.bench;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.avro.Belief;
import dev.trellis.avro.Change;
import dev.trellis.avro.Observation;
import dev.trellis.avro.Run;
import dev.trellis.avro.TextbookState;
import dev.trellis.event.Distribution;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.model.Model;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.hipparchus.linear.MatrixUtils;

/**
 * An HMM on Kafka Streams as one would first write it: generated Avro classes, an Avro state record in a cached RocksDB
 * store, plain loops, and Viterbi at a fixed lag. Its beliefs and changes have the service's content. It publishes a
 * run only when a stay ends, so it writes fewer records than the service does.
 */
final class Textbook implements Processor<String, Observation, String, Object> {
    private static final int LAG = 16;
    private static final int TOP = 8;
    private static final double CONFIDENCE = 0.9;

    private final Model model;
    private final List<String> states;
    private final Symbols symbols;
    private final double[] start;
    private final double[][] emissions;

    /** As [to][from], so that the inner loop runs along a row. */
    private final double[][] moves;

    private final double[][] logMoves;
    private final double[][] logEmissions;
    private ProcessorContext<String, Object> context;
    private KeyValueStore<String, TextbookState> store;

    private Textbook(Model model) {
        this.model = model;
        states = model.hmm().states();
        symbols = model.hmm().fields().get(0).symbols();
        start = model.hmm().start();
        emissions = model.hmm().features().get(0).table("probabilities");
        moves = MatrixUtils.createRealMatrix(model.hmm().transitions())
                .transpose()
                .getData();
        logMoves = logs(moves);
        logEmissions = logs(emissions);
    }

    private static double[][] logs(double[][] table) {
        return Arrays.stream(table)
                .map(row -> Arrays.stream(row).map(Math::log).toArray())
                .toArray(double[][]::new);
    }

    static Topology topology(Model model, String input, String prefix) {
        Serializer<Object> results = (topic, value) -> bytes(() -> value instanceof Belief belief
                ? belief.toByteBuffer()
                : value instanceof Change change ? change.toByteBuffer() : ((Run) value).toByteBuffer());
        Serde<TextbookState> state = Serdes.serdeFrom(
                (topic, value) -> bytes(value::toByteBuffer),
                (topic, bytes) -> bytes == null
                        ? null
                        : call(() -> TextbookState.getDecoder().decode(bytes)));
        Deserializer<Observation> observations =
                (topic, bytes) -> call(() -> Observation.getDecoder().decode(bytes));
        ProcessorSupplier<String, Observation, String, Object> processor = () -> new Textbook(model);
        Topology topology = new Topology()
                .addSource("input", new StringDeserializer(), observations, input)
                .addProcessor("hmm", processor, "input")
                .addStateStore(
                        Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("state"), Serdes.String(), state)
                                .withCachingEnabled(),
                        "hmm");
        Stream.of("beliefs", "changes", "decoded")
                .forEach(sink -> topology.addSink(sink, prefix + "." + sink, new StringSerializer(), results, "hmm"));
        return topology;
    }

    private static byte[] bytes(Callable<ByteBuffer> encoding) {
        return Utils.toArray(call(encoding));
    }

    private static <T> T call(Callable<T> codec) {
        try {
            return codec.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void init(ProcessorContext<String, Object> given) {
        context = given;
        store = given.getStateStore("state");
    }

    @Override
    public void process(Record<String, Observation> record) {
        TextbookState state = store.get(record.key());
        if (state == null) {
            state = new TextbookState(
                    record.key() + "-" + record.timestamp(),
                    -1L,
                    0.0,
                    List.of(),
                    List.of(),
                    new ArrayList<>(),
                    -1,
                    -1,
                    0L);
        }
        int symbol = symbols.indexOf(
                record.value().getValues().values().iterator().next().toString());
        double[] alpha = forward(unboxed(state.getAlpha()), symbol);
        double likelihood = Probabilities.normalise(alpha);
        double[] scores = viterbi(state, symbol);
        state.setIndex(state.getIndex() + 1);
        state.setLogLikelihood(state.getLogLikelihood() + Math.log(likelihood));
        state.setAlpha(boxed(alpha));
        state.setScores(boxed(scores));
        believe(record, state, alpha, scores, likelihood);
        decide(record, state, scores);
        store.put(record.key(), state);
    }

    private static double[] unboxed(List<Double> values) {
        double[] array = new double[values.size()];
        Arrays.setAll(array, values::get);
        return array;
    }

    private static List<Double> boxed(double[] values) {
        return new ArrayList<>(DoubleArrayList.wrap(values));
    }

    private double[] forward(double[] before, int symbol) {
        double[] alpha = new double[states.size()];
        for (int j = 0; j < alpha.length; j++) {
            double sum = before.length == 0 ? start[j] : 0;
            for (int i = 0; i < before.length; i++) {
                sum += before[i] * moves[j][i];
            }
            alpha[j] = sum * emissions[j][symbol];
        }
        return alpha;
    }

    private double[] viterbi(TextbookState state, int symbol) {
        double[] before = unboxed(state.getScores());
        double[] scores = new double[states.size()];
        List<Integer> pointers = new ArrayList<>(scores.length);
        for (int j = 0; j < scores.length; j++) {
            double best = before.length == 0 ? Math.log(start[j]) : NEGATIVE_INFINITY;
            int from = 0;
            for (int i = 0; i < before.length; i++) {
                if (before[i] + logMoves[j][i] > best) {
                    best = before[i] + logMoves[j][i];
                    from = i;
                }
            }
            scores[j] = best + logEmissions[j][symbol];
            pointers.add(from);
        }
        List<List<Integer>> window = new ArrayList<>(state.getPointers());
        window.add(pointers);
        state.setPointers(window.subList(Math.max(0, window.size() - LAG), window.size()));
        return scores;
    }

    private void believe(
            Record<String, Observation> record,
            TextbookState state,
            double[] alpha,
            double[] scores,
            double likelihood) {
        int leader = Probabilities.argMax(alpha, alpha.length);
        int end = Probabilities.argMax(scores, scores.length);
        context.forward(
                record.withValue(new Belief(
                        record.key(),
                        model.name(),
                        model.version(),
                        state.getSequence(),
                        state.getIndex(),
                        record.timestamp(),
                        states.get(leader),
                        alpha[leader],
                        new LinkedHashMap<>(Distribution.top(states, alpha, TOP).toMap()),
                        states.get(end),
                        scores[end],
                        state.getLogLikelihood(),
                        -Math.log(likelihood),
                        List.of(),
                        1,
                        null,
                        null)),
                "beliefs");
        if (alpha[leader] >= CONFIDENCE && leader != state.getAnnounced()) {
            context.forward(
                    record.withValue(new Change(
                            record.key(),
                            model.name(),
                            model.version(),
                            state.getSequence(),
                            state.getIndex(),
                            record.timestamp(),
                            states.get(leader),
                            state.getAnnounced() < 0 ? null : states.get(state.getAnnounced()),
                            alpha[leader])),
                    "changes");
            state.setAnnounced(leader);
        }
    }

    private void decide(Record<String, Observation> record, TextbookState state, double[] scores) {
        long index = state.getIndex() - LAG;
        int decided = Probabilities.argMax(scores, scores.length);
        for (int step = LAG - 1; index >= 0 && step >= 0; step--) {
            decided = state.getPointers().get(step).get(decided);
        }
        if (index >= 0 && decided != state.getStayState()) {
            if (index > 0) {
                context.forward(
                        record.withValue(new Run(
                                record.key(),
                                model.name(),
                                model.version(),
                                state.getSequence(),
                                states.get(state.getStayState()),
                                state.getStayFrom(),
                                index - 1,
                                record.timestamp(),
                                state.getStayFrom(),
                                false,
                                null)),
                        "decoded");
            }
            state.setStayState(decided);
            state.setStayFrom(index);
        }
    }
}
