package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
import dev.trellis.model.HmmSettings;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and ends a model's stored sequences from outside its handler. */
public final class StoredSequences {
    private final String model;
    private final KeyedStore store;
    private final KeyStateCodec codec;

    /**
     * An open sequence as it stands.
     *
     * @param undecided the rest of the best path so far, which later events may change
     * @param held how many events wait out the grace period
     */
    public record View(
            String key,
            String model,
            String version,
            String sequence,
            long index,
            long time,
            String state,
            double probability,
            Map<String, Double> probabilities,
            String pathState,
            double pathLogProbability,
            double logLikelihood,
            List<Stay> undecided,
            int held) {}

    public record Stay(String state, long from, long to) {}

    public StoredSequences(ModelId model, KeyedStore store) {
        this.model = model.name();
        this.store = store;
        codec = new KeyStateCodec(model, store);
    }

    /** The most probable state in a stored sequence's payload, or null if it has none yet. */
    public static @Nullable String stateOf(ByteBuffer payload) {
        return KeyStateCodec.stateOf(payload);
    }

    public Optional<View> find(String key, int top) {
        KeyState keyState = store.get(codec.key(key), codec);
        if (keyState == null || keyState.decoder == null) {
            return Optional.empty();
        }
        Decoder decoder = keyState.decoder;
        List<String> names = decoder.hmm().states();
        return Optional.of(new View(
                key,
                model,
                keyState.version,
                keyState.sequence,
                decoder.length() - 1,
                keyState.time,
                names.get(decoder.state()),
                decoder.probability(decoder.state()),
                decoder.top(top).toMap(),
                names.get(decoder.pathState()),
                decoder.pathLogProbability(),
                decoder.logLikelihood(),
                decoder.undecided().stream()
                        .map(stay -> new Stay(names.get(stay.state()), stay.from(), stay.to()))
                        .toList(),
                keyState.held.size()));
    }

    /** Ends a sequence whose model is gone: its tail is published and its held events are rejected. */
    public void abandon(String key, ResultSink results) {
        KeyState keyState = store.get(codec.key(key), codec);
        if (keyState != null) {
            for (HeldEvents.Released next = keyState.held.release(Long.MAX_VALUE);
                    next != null;
                    next = keyState.held.release(Long.MAX_VALUE)) {
                results.publish(new Result.Rejection(
                        key,
                        model,
                        Reason.UNKNOWN_MODEL,
                        "the model was deleted while the event was held",
                        next.origin()));
            }
            if (keyState.decoder != null) {
                Hmm hmm = keyState.decoder.hmm();
                HmmSettings settings = HmmSettings.DEFAULTS;
                SequencePublisher publisher = new SequencePublisher(model, hmm, settings, results);
                new SequenceDecoder(new Workspace(hmm), settings.maxLag(), SequenceLearner.NONE, publisher)
                        .end(new Subject(key, model, keyState.version), keyState, "model_deleted");
            }
        }
    }
}
