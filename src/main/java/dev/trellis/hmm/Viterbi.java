package dev.trellis.hmm;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.hmm.Transitions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Online Viterbi for one sequence, with forced decisions where the paths disagree for too long.
 *
 * <p>A forced decision rules out some paths. From then on a second set of scores, over the paths that agree with it,
 * steers the tree, while the free scores go on untouched. Once the two run parallel, the path is exact again.
 */
final class Viterbi implements SurvivorTree.Sink {
    private static final long NEVER = Long.MAX_VALUE;

    private final int size;
    private final ArrayList<Segment> decided = new ArrayList<>();
    private PathScores free;
    private @Nullable PathScores forced;
    private SurvivorTree survivors;
    private long exactFrom;

    /** Where the part of the path begins that was discarded because nobody took it. */
    private long discardedFrom = NEVER;

    Viterbi(int size) {
        this(size, new PathScores(size), new SurvivorTree(size, 0));
    }

    private Viterbi(int size, PathScores free, SurvivorTree survivors) {
        this.size = size;
        this.free = free;
        this.survivors = survivors;
    }

    /** The scores of the best paths, whatever has been forced. */
    PathScores scores() {
        return free;
    }

    long length() {
        return survivors.length();
    }

    long lag() {
        return survivors.length() - survivors.decided();
    }

    int footprint() {
        return survivors.footprint() + 64 * decided.size();
    }

    private PathScores steering() {
        return forced == null ? free : forced;
    }

    /** Takes a step that some path allows. */
    void advance(Transitions transitions, Emission emission, long time, long maxLag, Workspace workspace) {
        if (survivors.length() == 0) {
            free.start(emission, workspace.hmm);
        } else if (forced == null) {
            free.advance(transitions, emission, workspace);
        } else {
            advanceForced(forced, transitions, emission, workspace);
        }
        survivors.add(workspace.viterbi.from(), time);
        if (survivors.windowFull() || lag() > maxLag || survivors.mostNodes() > Limits.UNDECIDED_RUNS) {
            settle(workspace);
            enforce(maxLag, workspace);
        }
    }

    private void advanceForced(PathScores steered, Transitions transitions, Emission emission, Workspace workspace) {
        survivors.grow(steered, workspace.tree);
        int lastLeader = steered.leader();
        free.advance(transitions, emission, workspace);
        steered.advance(transitions, emission, workspace);
        boolean deadEnd = !steered.alive(steered.leader());
        if (deadEnd) {
            // No path that agrees with what was published explains this event, so the path has to jump.
            decideAll(lastLeader, workspace);
            survivors = new SurvivorTree(size, survivors.length());
        }
        if (deadEnd || steered.parallelTo(free)) {
            forced = null;
            exactFrom = survivors.length();
        }
    }

    private void enforce(long maxLag, Workspace workspace) {
        if (lag() > maxLag) {
            force(survivors.length() - 1 - maxLag, workspace);
        }
        while (survivors.mostNodes() > Limits.UNDECIDED_RUNS) {
            // Half at a time, so that a full tree is not cut again at every step.
            force(survivors.decided() + lag() / 2, workspace);
        }
    }

    private void force(long index, Workspace workspace) {
        PathScores steered = forced == null ? free.copy() : forced;
        forced = steered;
        exactFrom = NEVER;
        survivors.prune(steered.leader(), index, workspace.tree, steered::kill);
        survivors.harvest(workspace.tree, this);
    }

    private void decideAll(int end, Workspace workspace) {
        survivors.prune(end, survivors.length() - 1, workspace.tree, state -> {});
        survivors.harvest(workspace.tree, this);
    }

    /** Finds out what the steps so far have decided. */
    void settle(Workspace workspace) {
        survivors.grow(steering(), workspace.tree);
        survivors.harvest(workspace.tree, this);
    }

    /** Decides the rest by the best path. If that leaves nothing to hand over, an empty segment marks the end. */
    void finish(Workspace workspace) {
        survivors.grow(steering(), workspace.tree);
        decideAll(steering().leader(), workspace);
        if (decided.isEmpty()) {
            decided.add(survivors.after(steering().leader(), exactFrom != NEVER));
        }
    }

    @Override
    public void accept(int state, long from, long to, long sinceIndex, long since) {
        if (discardedFrom != NEVER) {
            return;
        }
        if (from < exactFrom && exactFrom <= to) {
            accept(state, from, exactFrom - 1, sinceIndex, since);
            accept(state, exactFrom, to, sinceIndex, since);
            return;
        }
        boolean exact = from >= exactFrom;
        int last = decided.size() - 1;
        if (from > sinceIndex && last >= 0 && decided.get(last).exact() == exact) {
            decided.set(last, new Segment(state, decided.get(last).from(), to, sinceIndex, since, exact));
        } else if (decided.size() < Decoder.UNTAKEN_SEGMENTS) {
            decided.add(new Segment(state, from, to, sinceIndex, since, exact));
        } else {
            discardedFrom = decided.get(0).from();
            decided.clear();
            decided.trimToSize();
        }
    }

    private void reportDiscarded() {
        long from = discardedFrom;
        discardedFrom = NEVER;
        throw new UserError("the path from index " + from + " to " + (survivors.decided() - 1)
                + " was discarded, because more than " + Decoder.UNTAKEN_SEGMENTS
                + " segments waited to be taken; call decided() now and then");
    }

    /** Hands over the segments found since the last call. */
    List<Segment> take() {
        if (discardedFrom != NEVER) {
            reportDiscarded();
        }
        if (decided.isEmpty()) {
            return List.of();
        }
        List<Segment> taken = new ArrayList<>(decided);
        decided.clear();
        return taken;
    }

    List<Segment> undecided(Workspace workspace) {
        survivors.grow(steering(), workspace.tree);
        return survivors.undecided(steering().leader());
    }

    /** Renames the states, so that state i is what was order[i]. */
    void reorder(int[] order, Workspace workspace) {
        survivors.grow(steering(), workspace.tree);
        survivors.reorder(order);
        free = free.reordered(order);
        forced = forced == null ? null : forced.reordered(order);
        int[] renamed = new int[size];
        for (int state = 0; state < size; state++) {
            renamed[order[state]] = state;
        }
        decided.replaceAll(run ->
                new Segment(renamed[run.state()], run.from(), run.to(), run.sinceIndex(), run.since(), run.exact()));
    }

    /** What is decided must have been taken. */
    void write(Packer out, Workspace workspace) {
        if (!decided.isEmpty() || discardedFrom != NEVER) {
            throw new IllegalStateException("take the decided segments before saving a decoder");
        }
        survivors.grow(steering(), workspace.tree);
        free.write(out);
        survivors.write(out);
        out.putLong(exactFrom);
        if (forced != null) {
            forced.write(out);
        }
    }

    static Viterbi read(ByteBuffer in, int size) {
        Viterbi viterbi = new Viterbi(size, PathScores.read(in, size), SurvivorTree.read(in, size));
        viterbi.exactFrom = in.getLong();
        viterbi.forced = viterbi.exactFrom == NEVER ? PathScores.read(in, size) : null;
        return viterbi;
    }
}
