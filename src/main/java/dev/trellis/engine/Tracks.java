package dev.trellis.engine;

import dev.trellis.event.Packer;
import dev.trellis.event.Stored;
import dev.trellis.event.UserError;
import dev.trellis.hmm.Block;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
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
 * The stored form of tracks. Each refers to its list of state names, which is stored once, so that it can be read and
 * finished whatever has become of its model.
 */
final class Tracks implements States.Codec<Track> {
    private final ModelId model;
    private final States states;
    private final Map<Long, Workspace> byLayout = new HashMap<>();
    private final IdentityHashMap<List<String>, Long> layouts = new IdentityHashMap<>();

    private final Set<List<String>> registered = Collections.newSetFromMap(new IdentityHashMap<>());

    Tracks(ModelId model, States states) {
        this.model = model;
        this.states = states;
    }

    /** Reads tracks with these states straight into this workspace. */
    void prefer(Workspace workspace) {
        byLayout.put(layout(workspace.hmm().states()), workspace);
    }

    States.Key key(String name) {
        return new States.Key(States.Space.SEQUENCE, model, name);
    }

    private static long hash(List<String> names) {
        return UUID.nameUUIDFromBytes(Stored.seal(new Packer().putTexts(names))).getLeastSignificantBits();
    }

    private States.Key namesKey(long layout) {
        return new States.Key(States.Space.STATE_NAMES, model, Long.toHexString(layout));
    }

    /** Makes sure that the names of the track's states are stored. */
    void register(Track track) {
        if (track.decoder != null && registered.add(track.decoder.hmm().states())) {
            List<String> names = track.decoder.hmm().states();
            long layout = layout(names);
            if (states.get(namesKey(layout), States.BYTES) == null) {
                states.put(namesKey(layout), new Packer().putTexts(names));
            }
        }
    }

    private long layout(List<String> names) {
        return layouts.computeIfAbsent(names, Tracks::hash);
    }

    private Workspace workspace(long layout) {
        return byLayout.computeIfAbsent(layout, unknown -> {
            Stored.Payload names = states.get(namesKey(layout), States.BYTES);
            if (names == null) {
                throw new UserError(
                        "the state names of a stored sequence of " + model.name() + " are missing from its changelog");
            }
            return new Workspace(Hmm.ofStates(Packer.texts(names.bytes())));
        });
    }

    @Override
    public Class<Track> type() {
        return Track.class;
    }

    @Override
    public void write(Track track, Packer out) {
        out.putOptionalText(track.state)
                .putOptionalText(track.announced)
                .putText(track.sequence)
                .putText(track.version);
        out.putLong(track.time).putLong(track.appliedTime).putLong(track.latestTime);
        out.putLong(track.stamp).putLong(track.clock).putLong(track.deadline).putFlag(track.scattered);
        track.held.write(out);
        out.putFlag(track.decoder != null);
        if (track.decoder != null) {
            track.decoder.write(out.putLong(layout(track.decoder.hmm().states())));
            out.putFlag(track.block != null);
            if (track.block != null) {
                track.block.write(out.putText(track.lineage));
            }
        }
    }

    /** The most probable state of a stored track, without reading the rest. */
    static @Nullable String stateOf(ByteBuffer in) {
        return Packer.optionalText(in);
    }

    @Override
    public Track read(ByteBuffer in, int format) {
        Track track = new Track();
        track.state = stateOf(in);
        track.announced = Packer.optionalText(in);
        track.sequence = Packer.text(in);
        track.version = Packer.text(in);
        track.time = in.getLong();
        track.appliedTime = in.getLong();
        track.latestTime = in.getLong();
        track.stamp = in.getLong();
        track.clock = in.getLong();
        track.deadline = in.getLong();
        track.scattered = Packer.flag(in);
        track.held = HeldEvents.read(in);
        if (Packer.flag(in)) {
            Workspace workspace = workspace(in.getLong());
            track.decoder = Decoder.read(in, workspace);
            if (Packer.flag(in)) {
                track.lineage = Packer.text(in);
                track.block = Block.read(in, workspace.hmm().size());
            }
        }
        return track;
    }

    @Override
    public int footprint(Track track) {
        // Under online learning each key may be the last to hold the model of its last event.
        int model = track.decoder == null || track.lineage.isEmpty()
                ? 0
                : track.decoder.hmm().footprint();
        return 300
                + model
                + 2 * track.held.bytes()
                + (track.decoder == null ? 0 : track.decoder.footprint())
                + (track.block == null ? 0 : Double.BYTES * track.block.rows().length);
    }
}
