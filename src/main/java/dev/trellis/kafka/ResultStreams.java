package dev.trellis.kafka;

import dev.trellis.avro.Alert;
import dev.trellis.avro.Belief;
import dev.trellis.avro.Change;
import dev.trellis.avro.Classification;
import dev.trellis.avro.Inference;
import dev.trellis.avro.Rejection;
import dev.trellis.avro.Run;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.streams.kstream.KStream;

/**
 * Splits the output of a {@link ModelProcessor} into a stream for each type of result. Each method adds one step to the
 * topology. A result that no stream takes is dropped, so send {@link #rejections} somewhere.
 */
public final class ResultStreams {
    private final KStream<String, SpecificRecord> all;

    private ResultStreams(KStream<String, SpecificRecord> all) {
        this.all = all;
    }

    /** Takes the stream that {@code process} returned. */
    public static ResultStreams of(KStream<String, SpecificRecord> results) {
        return new ResultStreams(results);
    }

    /** An HMM's view of a key after each event, from the key's past alone. */
    public KStream<String, Belief> beliefs() {
        return only(Belief.class);
    }

    /** An HMM's announcements that a new state has become likely enough. */
    public KStream<String, Change> changes() {
        return only(Change.class);
    }

    /** The runs of an HMM's most probable path, each as soon as no later event can alter it. */
    public KStream<String, Run> decoded() {
        return only(Run.class);
    }

    /** An HMM's anomalies, and its keys that have gone silent or resumed. */
    public KStream<String, Alert> alerts() {
        return only(Alert.class);
    }

    /** A classifier's prediction for each event, made before it learned the event's label. */
    public KStream<String, Classification> classifications() {
        return only(Classification.class);
    }

    /** A network's answer for each event, or an Ising model's restored image. */
    public KStream<String, Inference> inferences() {
        return only(Inference.class);
    }

    /** The records that could not be used, each with its cause and its place in the input. */
    public KStream<String, Rejection> rejections() {
        return only(Rejection.class);
    }

    private <T> KStream<String, T> only(Class<T> type) {
        return all.flatMapValues(result -> type.isInstance(result) ? List.of(type.cast(result)) : List.of());
    }
}
