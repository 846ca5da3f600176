package dev.trellis.hmm;

import dev.trellis.internal.codec.Packer;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * The best path into each state, as a tree of stays: a node is added only where a path changes state, so the tree
 * holds about one node per state however long the paths disagree. The trunk, which all paths share, is decided.
 *
 * <p>New steps wait in a window of plain back-pointers until someone asks what is decided. Most of their paths have
 * died by then, and never become nodes.
 */
final class SurvivorTree {
    private static final int NONE = -1;
    private static final int WINDOW_CELLS = 4096;
    private static final int LONGEST_WINDOW = 256;
    private static final int NODE_BYTES = 2 * Short.BYTES + 2 * Long.BYTES;

    private final int size;
    private final int windowLength;

    // The nodes. A parent comes before its children.
    private int nodes;
    private short[] states = {};
    private int[] parents = {};
    private long[] starts = {};
    private long[] times = {};

    /** The node that each state's path ends in, as of the start of the window. */
    private final int[] leaves;

    private int waiting;
    private short[] back = {};
    private long[] waitingTimes = {};

    private long length;
    private long decided;

    /** Receives a decided stretch. */
    interface Sink {
        void accept(int state, long from, long to, long sinceIndex, long since);
    }

    /** Working arrays that the trees of one thread share. */
    static final class Scratch {
        private int[] owners = {};
        private int[] marks = {};
        private long[] ends = {};
        private final int[] path = new int[LONGEST_WINDOW];

        private void makeRoom(int nodes) {
            if (nodes > marks.length) {
                marks = new int[2 * nodes];
                ends = new long[2 * nodes];
            }
        }
    }

    /** An empty tree whose first step will have this index. */
    SurvivorTree(int size, long index) {
        this.size = size;
        windowLength = Math.max(1, Math.min(LONGEST_WINDOW, WINDOW_CELLS / size));
        leaves = new int[size];
        Arrays.fill(leaves, NONE);
        length = index;
        decided = index;
    }

    long length() {
        return length;
    }

    /** The first index that is not decided yet. */
    long decided() {
        return decided;
    }

    /** The most nodes that the tree can have once the window is part of it. */
    int mostNodes() {
        return nodes + waiting * size;
    }

    boolean windowFull() {
        return waiting == windowLength;
    }

    int footprint() {
        return states.length * (NODE_BYTES + Short.BYTES)
                + back.length * Short.BYTES
                + waitingTimes.length * Long.BYTES;
    }

    /** Records one step. A sequence's first has no predecessors, and any will do. */
    void add(double[] predecessors, long time) {
        if (waiting == waitingTimes.length) {
            waitingTimes = Arrays.copyOf(waitingTimes, Math.max(1, 2 * waiting));
            back = Arrays.copyOf(back, waitingTimes.length * size);
        }
        int row = waiting * size;
        for (int j = 0; j < size; j++) {
            // Adding 2^52 leaves a small whole number in the low bits, without the range checks of a cast.
            back[row + j] = (short) Double.doubleToRawLongBits(predecessors[j] + 0x1p52);
        }
        waitingTimes[waiting++] = time;
        length++;
    }

    /** Makes the window's living paths part of the tree. */
    void grow(PathScores scores, Scratch scratch) {
        if (waiting == 0) {
            return;
        }
        int cells = waiting * size;
        scratch.owners = IntArrays.grow(scratch.owners, cells, 0);
        Arrays.fill(scratch.owners, 0, cells, NONE);
        for (int state = 0; state < size; state++) {
            if (scores.alive(state)) {
                trace(state, scratch.owners, scratch.path);
            }
        }
        System.arraycopy(scratch.owners, cells - size, leaves, 0, size);
        waiting = 0;
    }

    /** Follows a path back until it meets one already in the tree, then adds the rest of it. */
    private void trace(int end, int[] owners, int[] path) {
        int state = end;
        int step = waiting - 1;
        for (; step >= 0 && owners[step * size + state] == NONE; step--) {
            path[step] = state;
            state = back[step * size + state];
        }
        int node = step >= 0 ? owners[step * size + state] : leaves[state];
        for (step++; step < waiting; step++) {
            if (path[step] != state || node == NONE) {
                state = path[step];
                node = addNode(state, node, length - waiting + step, waitingTimes[step]);
            }
            owners[step * size + state] = node;
        }
    }

    private int addNode(int state, int parent, long start, long time) {
        if (nodes == states.length) {
            int room = Math.max(size + 4, nodes + nodes / 2);
            states = Arrays.copyOf(states, room);
            parents = Arrays.copyOf(parents, room);
            starts = Arrays.copyOf(starts, room);
            times = Arrays.copyOf(times, room);
        }
        states[nodes] = (short) state;
        parents[nodes] = parent;
        starts[nodes] = start;
        times[nodes] = time;
        return nodes++;
    }

    /** Hands over what all paths agree on, and drops the nodes that no path needs. The window must be empty. */
    void harvest(Scratch scratch, Sink sink) {
        scratch.makeRoom(nodes);
        int[] paths = scratch.marks;
        long[] ends = scratch.ends;
        int alive = countPaths(paths, ends);
        int kept = 0;
        for (int node = 0; node < nodes; node++) {
            if (paths[node] == alive) {
                if (ends[node] > decided) {
                    sink.accept(states[node], decided, ends[node] - 1, starts[node], times[node]);
                    decided = ends[node];
                }
                // Each node of the trunk replaces the one before it as the root.
                kept = 0;
                parents[node] = NONE;
            }
            if (paths[node] > 0) {
                // Its count is no longer needed, so the cell tells its children its new place.
                states[kept] = states[node];
                parents[kept] = parents[node] == NONE ? NONE : paths[parents[node]];
                starts[kept] = starts[node];
                times[kept] = times[node];
                paths[node] = kept++;
            }
        }
        nodes = kept;
        for (int state = 0; state < size; state++) {
            leaves[state] = leaves[state] == NONE ? NONE : paths[leaves[state]];
        }
    }

    /** Counts the paths through each node, finds where the first of them leaves it, and returns how many there are. */
    private int countPaths(int[] paths, long[] ends) {
        Arrays.fill(paths, 0, nodes, 0);
        Arrays.fill(ends, 0, nodes, length);
        int alive = 0;
        for (int leaf : leaves) {
            if (leaf != NONE) {
                paths[leaf] = 1;
                alive++;
            }
        }
        for (int node = nodes - 1; node >= 0; node--) {
            int parent = parents[node];
            if (paths[node] > 0 && parent != NONE) {
                paths[parent] += paths[node];
                ends[parent] = Math.min(ends[parent], starts[node]);
            }
        }
        return alive;
    }

    /** Ends the paths that differ from one state's up to an index, and reports their states. The window must be empty. */
    void prune(int keep, long index, Scratch scratch, IntConsumer ended) {
        scratch.makeRoom(nodes);
        int[] covering = scratch.marks;
        for (int node = 0; node < nodes; node++) {
            covering[node] = starts[node] <= index || parents[node] == NONE ? node : covering[parents[node]];
        }
        int chosen = covering[leaves[keep]];
        for (int state = 0; state < size; state++) {
            if (leaves[state] != NONE && covering[leaves[state]] != chosen) {
                leaves[state] = NONE;
                ended.accept(state);
            }
        }
    }

    /** The undecided stays on one state's path, in order. The window must be empty. */
    List<Segment> undecided(int end) {
        List<Segment> stays = new ArrayList<>();
        long to = length - 1;
        for (int node = leaves[end]; node != NONE && to >= decided; node = parents[node]) {
            stays.add(new Segment(states[node], Math.max(starts[node], decided), to, starts[node], times[node], false));
            to = starts[node] - 1;
        }
        Collections.reverse(stays);
        return stays;
    }

    /** The empty stretch after the end of one state's path. The window must be empty. */
    Segment after(int end, boolean exact) {
        return new Segment(end, length, length - 1, starts[leaves[end]], times[leaves[end]], exact);
    }

    /** Renames the states, so that state i is what was order[i]. The window must be empty. */
    void reorder(int[] order) {
        int[] before = leaves.clone();
        short[] renamed = new short[size];
        for (int i = 0; i < size; i++) {
            leaves[i] = before[order[i]];
            renamed[order[i]] = (short) i;
        }
        for (int node = 0; node < nodes; node++) {
            states[node] = renamed[states[node]];
        }
    }

    /** The window must be empty. */
    void write(Packer packer) {
        ByteBuffer out =
                packer.putLong(length).putLong(decided).putInt(nodes).room(nodes * NODE_BYTES + size * Short.BYTES);
        for (int node = 0; node < nodes; node++) {
            out.putShort(states[node])
                    .putShort((short) parents[node])
                    .putLong(starts[node])
                    .putLong(times[node]);
        }
        for (int leaf : leaves) {
            out.putShort((short) leaf);
        }
    }

    static SurvivorTree read(ByteBuffer in, int size) {
        SurvivorTree tree = new SurvivorTree(size, in.getLong());
        tree.decided = in.getLong();
        for (int left = in.getInt(); left > 0; left--) {
            tree.addNode(in.getShort(), in.getShort(), in.getLong(), in.getLong());
        }
        for (int state = 0; state < size; state++) {
            tree.leaves[state] = in.getShort();
        }
        return tree;
    }
}
