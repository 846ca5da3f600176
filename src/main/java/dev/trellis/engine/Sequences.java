package dev.trellis.engine;

import dev.trellis.event.Reason;
import dev.trellis.event.Result;
import dev.trellis.event.Subject;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Workspace;
import dev.trellis.model.HmmSettings;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and ends a model's stored sequences from outside its handler. */
public final class Sequences {
    private final String model;
    private final States states;
    private final Tracks tracks;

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

    public Sequences(ModelId model, States states) {
        this.model = model.name();
        this.states = states;
        tracks = new Tracks(model, states);
    }

    /** The most probable state in a stored sequence's payload, or null if it has none yet. */
    public static @Nullable String stateOf(ByteBuffer payload) {
        return Tracks.stateOf(payload);
    }

    public Optional<View> find(String key, int top) {
        Track track = states.get(tracks.key(key), tracks);
        if (track == null || track.decoder == null) {
            return Optional.empty();
        }
        Decoder decoder = track.decoder;
        List<String> names = decoder.hmm().states();
        return Optional.of(new View(
                key,
                model,
                track.version,
                track.sequence,
                decoder.length() - 1,
                track.time,
                names.get(decoder.state()),
                decoder.probability(decoder.state()),
                decoder.top(top).toMap(),
                names.get(decoder.pathState()),
                decoder.pathLogProbability(),
                decoder.logLikelihood(),
                decoder.undecided().stream()
                        .map(stay -> new Stay(names.get(stay.state()), stay.from(), stay.to()))
                        .toList(),
                track.held.size()));
    }

    /** Ends a sequence whose model is gone: its tail is published and its held events are rejected. */
    void abandon(String key, Results results) {
        Track track = states.get(tracks.key(key), tracks);
        if (track != null) {
            for (HeldEvents.Released next = track.held.release(Long.MAX_VALUE);
                    next != null;
                    next = track.held.release(Long.MAX_VALUE)) {
                results.publish(new Result.Rejection(
                        key,
                        model,
                        Reason.UNKNOWN_MODEL,
                        "the model was deleted while the event was held",
                        next.origin()));
            }
            if (track.decoder != null) {
                new Stepper(
                                model,
                                HmmSettings.DEFAULTS,
                                results,
                                Stepper.Lessons.NONE,
                                new Workspace(track.decoder.hmm()))
                        .finish(new Subject(key, model, track.version), track, "model_deleted");
            }
        }
    }
}
