package dev.trellis.engine.sequence;

import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.UserError;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.anomaly.SurpriseHistory;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link KeyState}. Each refers to its list of state names, which is stored once, so that it can be read and
 * finished whatever has become of its model.
 */
final class KeyStateCodec implements KeyedStore.Codec<KeyState> {
    /** From this format on, what a sequence remembers of times and inputs follows the rest. */
    private static final int FORMAT_WITH_MEMORY = 2;

    private final ModelId model;
    private final KeyedStore store;
    private final Map<Long, Workspace> byLayout = new HashMap<>();
    private final IdentityHashMap<List<String>, Long> layouts = new IdentityHashMap<>();

    private final Set<List<String>> registered = Collections.newSetFromMap(new IdentityHashMap<>());

    KeyStateCodec(ModelId model, KeyedStore store) {
        this.model = model;
        this.store = store;
    }

    /** Sequences that have this workspace's state names are read straight into it. */
    void prefer(Workspace workspace) {
        byLayout.put(layout(workspace.hmm().states()), workspace);
    }

    KeyedStore.Key key(String name) {
        return new KeyedStore.Key(KeyedStore.Space.SEQUENCE, model, name);
    }

    private static long hash(List<String> names) {
        return UUID.nameUUIDFromBytes(StoredValue.seal(new Packer().putTexts(names)))
                .getLeastSignificantBits();
    }

    private KeyedStore.Key namesKey(long layout) {
        return new KeyedStore.Key(KeyedStore.Space.STATE_NAMES, model, Long.toHexString(layout));
    }

    /** Makes sure that the names of the sequence's states are stored. */
    void storeStateNames(KeyState keyState) {
        if (keyState.decoder != null && registered.add(keyState.decoder.hmm().states())) {
            List<String> names = keyState.decoder.hmm().states();
            long layout = layout(names);
            if (store.get(namesKey(layout), KeyedStore.BYTES) == null) {
                store.put(namesKey(layout), new Packer().putTexts(names));
            }
        }
    }

    private long layout(List<String> names) {
        return layouts.computeIfAbsent(names, KeyStateCodec::hash);
    }

    private Workspace workspace(long layout) {
        return byLayout.computeIfAbsent(layout, unknown -> {
            StoredValue.Payload names = store.get(namesKey(layout), KeyedStore.BYTES);
            if (names == null) {
                throw new UserError(
                        "the state names of a stored sequence of " + model.name() + " are missing from its changelog");
            }
            return new Workspace(Hmm.ofStates(Packer.texts(names.bytes())));
        });
    }

    @Override
    public Class<KeyState> type() {
        return KeyState.class;
    }

    @Override
    public void write(KeyState keyState, Packer out) {
        out.putOptionalText(keyState.state)
                .putOptionalText(keyState.announced)
                .putText(keyState.sequence)
                .putText(keyState.version);
        out.putLong(keyState.time).putLong(keyState.appliedTime).putLong(keyState.latestTime);
        out.putLong(keyState.recordTimestamp)
                .putLong(keyState.waitStart)
                .putLong(keyState.deadline)
                .putFlag(keyState.everRerouted);
        keyState.held.write(out);
        out.putFlag(keyState.decoder != null);
        if (keyState.decoder != null) {
            keyState.decoder.write(out.putLong(layout(keyState.decoder.hmm().states())));
            out.putFlag(keyState.learningWindow != null);
            if (keyState.learningWindow != null) {
                keyState.learningWindow.write(out.putText(keyState.lineage));
            }
            keyState.decoder.writeMemory(out);
        }
        writeLatest(keyState, out);
    }

    /** This comes last, so that 0.1.0 passes over it if it gets the partition back during a rolling upgrade. */
    private static void writeLatest(KeyState keyState, Packer out) {
        out.putLong(keyState.since)
                .putLong(keyState.silenceRestart)
                .putFlag(keyState.silent)
                .putFlag(keyState.indexed)
                .putFlag(keyState.published)
                .putFlag(keyState.surprises != null);
        if (keyState.surprises != null) {
            keyState.surprises.write(out);
        }
        keyState.recent.write(out.putInt(keyState.lateEvents).putLong(keyState.lateSince));
    }

    private static void readLatest(KeyState keyState, ByteBuffer in) {
        keyState.since = in.getLong();
        keyState.silenceRestart = in.getLong();
        keyState.silent = Packer.flag(in);
        keyState.indexed = Packer.flag(in);
        keyState.published = Packer.flag(in);
        keyState.surprises = Packer.flag(in) ? SurpriseHistory.read(in) : null;
        keyState.lateEvents = in.getInt();
        keyState.lateSince = in.getLong();
        keyState.recent = RecentEvents.read(in);
    }

    @Override
    public int format(KeyState keyState) {
        return keyState.decoder != null && keyState.decoder.hasMemory() ? FORMAT_WITH_MEMORY : StoredValue.FIRST_FORMAT;
    }

    /** The most probable state of a stored key, without reading the rest. */
    static @Nullable String stateOf(ByteBuffer in) {
        return Packer.optionalText(in);
    }

    @Override
    public KeyState read(ByteBuffer in, int format) {
        KeyState keyState = new KeyState();
        keyState.state = stateOf(in);
        keyState.announced = Packer.optionalText(in);
        keyState.sequence = Packer.text(in);
        keyState.version = Packer.text(in);
        keyState.time = in.getLong();
        keyState.appliedTime = in.getLong();
        keyState.latestTime = in.getLong();
        keyState.recordTimestamp = in.getLong();
        keyState.waitStart = in.getLong();
        keyState.deadline = in.getLong();
        keyState.everRerouted = Packer.flag(in);
        keyState.held = HeldEvents.read(in);
        if (Packer.flag(in)) {
            Workspace workspace = workspace(in.getLong());
            keyState.decoder = Decoder.read(in, workspace);
            if (Packer.flag(in)) {
                keyState.lineage = Packer.text(in);
                keyState.learningWindow =
                        ObservationSequence.read(in, workspace.hmm().size());
            }
            if (format >= FORMAT_WITH_MEMORY) {
                keyState.decoder.readMemory(in);
            }
        }
        if (in.hasRemaining()) {
            readLatest(keyState, in);
        }
        return keyState;
    }

    @Override
    public int footprint(KeyState keyState) {
        // Under online learning each key may be the last to hold the model of its last event.
        int model = keyState.decoder == null || keyState.lineage.isEmpty()
                ? 0
                : keyState.decoder.hmm().footprint();
        return 350
                + keyState.recent.bytes()
                + (keyState.surprises == null ? 0 : keyState.surprises.footprint())
                + model
                + 2 * keyState.held.bytes()
                + (keyState.decoder == null ? 0 : keyState.decoder.footprint())
                + (keyState.learningWindow == null ? 0 : Double.BYTES * keyState.learningWindow.rows().length);
    }
}
