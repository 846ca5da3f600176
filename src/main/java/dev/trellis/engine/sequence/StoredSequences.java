package dev.trellis.engine.sequence;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.KeyStatus;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and ends a model's stored sequences from outside its handler. */
public final class StoredSequences {
    private final ModelId id;
    private final String model;
    private final KeyedStore store;
    private final KeyStateCodec codec;

    /**
     * An open sequence as it stands.
     *
     * @param announced the state of the last change, if there has been one
     * @param since the time of the event that announced it, if that is known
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
            int held,
            @Nullable String announced,
            @Nullable Long since,
            boolean silent) {}

    public record Stay(String state, long from, long to) {}

    public StoredSequences(ModelId model, KeyedStore store) {
        id = model;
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
                keyState.held.size(),
                keyState.announced,
                requireNonNull(keyState.status()).since(),
                keyState.silent));
    }

    /** The first keys that a query asks for. */
    public List<KeyQuery.Row> page(KeyQuery query) {
        return query.prefixes(prefix -> !names(query, prefix, null, 1).isEmpty()).stream()
                .flatMap(prefix -> page(query, prefix).stream())
                .toList();
    }

    private List<KeyQuery.Row> page(KeyQuery query, String prefix) {
        List<KeyQuery.Row> rows = new ArrayList<>();
        for (String after = query.after(); rows.size() < query.limit(); ) {
            List<String> keys = names(query, prefix, after, query.limit());
            keys.stream()
                    .flatMap(key -> row(key).stream())
                    .filter(query::matches)
                    .forEach(rows::add);
            if (keys.size() < query.limit()) {
                break;
            }
            after = keys.get(keys.size() - 1);
        }
        return rows;
    }

    private List<String> names(KeyQuery query, String prefix, @Nullable String after, int limit) {
        String group = query.group() == null ? "" : StatusTable.prefixOf(query.group());
        return store
                .names(
                        group.isEmpty() ? KeyedStore.Space.SEQUENCE : KeyedStore.Space.STATUS,
                        id,
                        group + prefix,
                        after == null ? null : group + after,
                        limit)
                .stream()
                .map(name -> name.substring(group.length()))
                .toList();
    }

    private Optional<KeyQuery.Row> row(String key) {
        KeyState keyState = store.get(codec.key(key), codec);
        KeyStatus status = keyState == null ? null : keyState.status();
        return keyState == null || status == null
                ? Optional.empty()
                : Optional.of(new KeyQuery.Row(key, status.state(), status.since(), status.silent(), keyState.time));
    }

    /**
     * Ends a sequence whose model is gone: its tail is published and its held events are rejected.
     *
     * @param succeeded whether its row in the states topic is now another sequence's
     */
    public void abandon(String key, boolean succeeded, ResultSink results) {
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
                KeyUpdate update =
                        new KeyUpdate(codec.key(key), new Subject(key, model, keyState.version), keyState, 0);
                new SequenceDecoder(new Workspace(hmm), settings.maxLag(), SequenceLearner.NONE, publisher)
                        .end(update.subject, keyState, "model_deleted");
                keyState.published &= !succeeded;
                new StatusTable(id, store, results, false, false).update(update);
            }
        }
    }
}
