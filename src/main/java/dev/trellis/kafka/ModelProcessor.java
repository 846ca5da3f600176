package dev.trellis.kafka;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import dev.trellis.service.task.DeadlineIndex;
import dev.trellis.service.task.StoreBacking;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Runs a model of any kind in your own topology, with the engine of the Trellis service. It brings its own state stores.
 *
 * <pre>{@code
 * ResultStreams results = ResultStreams.of(readings.process(
 *         ModelProcessor.of(model, (Reading reading) -> Map.of("temperature", reading.temperature()))
 *                 .withIdleTimeout(Duration.ofMinutes(10))));
 * results.changes().to("machine-changes", Produced.with(Serdes.String(), ResultSerdes.avro().changes()));
 * }</pre>
 *
 * <p>All records of a key must be in one partition, so call {@code repartition()} first if you have changed the key. A
 * record that cannot be used becomes a rejection and stops nothing. That includes a null value, and one for which any of
 * your functions throws.
 *
 * <p>A model that learns does so in each partition separately: a partition knows the model's file and its own records,
 * wherever its task runs. To learn from all records, repartition the stream to one partition.
 *
 * <p>It is immutable: each {@code with} method returns a copy. Several stream threads may call your functions at once.
 *
 * @param <V> the type of your records' values
 */
public final class ModelProcessor<V> implements ProcessorSupplier<String, V, String, SpecificRecord> {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final String name;
    private final Model model;
    private final EventFunctions<V> functions;

    private ModelProcessor(String name, Model model, EventFunctions<V> functions) {
        this.name = name;
        this.model = model;
        this.functions = functions;
    }

    /**
     * A processor that is named after its model.
     *
     * @param fields gives a value's fields by the names that the model uses, as numbers, booleans, text or enums. A field
     *     that is null or absent counts as missing
     */
    public static <V> ModelProcessor<V> of(
            Model model, Function<? super V, ? extends @Nullable Map<String, ? extends @Nullable Object>> fields) {
        return new ModelProcessor<>(
                model.name().replaceAll("[^\\w.-]", "-"), model, EventFunctions.of(requireNonNull(fields)));
    }

    /**
     * Names the stores {@code trellis-NAME-state} and {@code trellis-NAME-deadlines}. Two processors of one topology need
     * different names. A processor with a new name starts with no state.
     *
     * @throws UserError if the name could not be part of a topic's name
     */
    public ModelProcessor<V> withName(String name) {
        if (!name.matches("[\\w.-]{1,128}")) {
            throw new UserError(
                    "a processor's name is 1 to 128 ASCII letters, digits, dots, hyphens and underscores, not '" + name
                            + "'");
        }
        return new ModelProcessor<>(name, model, functions);
    }

    /**
     * Gives each event's own time. Without one, an HMM with a grace period orders events by their records' timestamps,
     * and any other model takes them in order of arrival.
     */
    public ModelProcessor<V> withTime(Function<? super V, @Nullable Instant> time) {
        return with(functions.withTime(requireNonNull(time)));
    }

    /** Gives each event's id, which a classification or an inference repeats and a late label refers to. */
    public ModelProcessor<V> withId(Function<? super V, @Nullable String> id) {
        return with(functions.withId(requireNonNull(id)));
    }

    /** Gives the true class or state to learn from, or null for an event that has none. */
    public ModelProcessor<V> withLabel(Function<? super V, @Nullable String> label) {
        return with(functions.withLabel(requireNonNull(label)));
    }

    /**
     * Marks the values that are no events, but labels for the event with the same key and id. They need {@link #withId},
     * {@link #withLabel} and a classifier with a {@code labelWindow}.
     */
    public ModelProcessor<V> withLateLabels(Predicate<? super V> isLabel) {
        return with(functions.withLateLabels(requireNonNull(isLabel)));
    }

    /** Marks the values after which their key's sequence ends. One that has no fields only ends the sequence. */
    public ModelProcessor<V> withEnd(Predicate<? super V> isEnd) {
        return with(functions.withEnd(requireNonNull(isEnd)));
    }

    /** Gives the bytes that a value's rejection carries as its {@code original}. It is called for every value. */
    public ModelProcessor<V> withOriginal(Function<? super V, byte @Nullable []> bytes) {
        return with(functions.withOriginal(requireNonNull(bytes)));
    }

    /**
     * Holds an HMM's events this long to put them in order of time, in place of the model's own {@code grace}.
     *
     * @throws UserError if the model is no HMM, or the duration is negative
     */
    public ModelProcessor<V> withGrace(Duration grace) {
        return withWaits(checked("grace", grace, 0), hmm().settings().idleTimeout());
    }

    /**
     * Ends a key's sequence once the key has been quiet this long, in place of the model's own {@code idleTimeout}. Time
     * in which the application is stopped, cut off from its brokers or behind its input does not make a key quiet.
     *
     * @throws UserError if the model is no HMM, or the duration is under a millisecond
     */
    public ModelProcessor<V> withIdleTimeout(Duration idleTimeout) {
        return withWaits(hmm().settings().grace(), checked("idleTimeout", idleTimeout, 1));
    }

    private static Duration checked(String setting, Duration duration, long leastMillis) {
        if (duration.compareTo(Duration.ofMillis(leastMillis)) < 0 || duration.compareTo(LONGEST) > 0) {
            throw new UserError(setting + " must be from " + leastMillis + " ms to 100 years, not " + duration);
        }
        return duration;
    }

    private HmmDefinition hmm() {
        return model.as(HmmDefinition.class, HmmDefinition.KIND);
    }

    private ModelProcessor<V> withWaits(Duration grace, @Nullable Duration idleTimeout) {
        HmmSettings old = hmm().settings();
        HmmSettings settings = new HmmSettings(
                old.publish(),
                old.top(),
                old.confidence(),
                old.maxLag(),
                grace,
                idleTimeout,
                old.maxFuture(),
                old.forecast(),
                old.anomalyThreshold(),
                old.silentAfter(),
                old.learn());
        return new ModelProcessor<>(name, Model.of(model.name(), new HmmDefinition(model.hmm(), settings)), functions);
    }

    private ModelProcessor<V> with(EventFunctions<V> changed) {
        return new ModelProcessor<>(name, model, changed);
    }

    @Override
    public Processor<String, V, String, SpecificRecord> get() {
        return new TaskProcessor<>(new Deployment(name, model), functions);
    }

    /** New builders at each call, so that Streams refuses two processors of one name and never lets them share a store. */
    @Override
    public Set<StoreBuilder<?>> stores() {
        return Set.of(
                StoreBacking.store(Deployment.stateStore(name)), DeadlineIndex.store(Deployment.deadlineStore(name)));
    }
}
