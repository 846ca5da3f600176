package dev.trellis.graph;

import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import java.util.function.IntToDoubleFunction;

/**
 * Boykov and Kolmogorov's maximum flow on a grid of pixels. The edges are implicit, where a general graph library
 * would make several objects for each of four million. A border of dead cells spares all tests for the edge.
 */
final class GridCut {
    private static final int SIDES = 4;
    private static final byte SOURCE = 1;
    private static final byte SINK = -1;
    private static final byte FREE = 0;

    // A cell's parent is the neighbour on one side, 0 to 3, or one of these.
    private static final byte TERMINAL = 4;
    private static final byte ORPHAN = 5;

    private final Bitmap picture;
    private final int stride;

    /** The step to the neighbour on each side. Sides s and s ^ 1 are opposite. */
    private final int[] steps;

    /** What may still flow from each cell to each neighbour. */
    private final double[] room;

    /** What may still flow in from the source or, if negative, out to the sink. */
    private final double[] supply;

    private final byte[] trees;
    private final byte[] parents;
    private final boolean[] queued;

    // When each cell's distance from its terminal was last known, and what it was.
    private final int[] checked;
    private final int[] distances;
    private int clock;

    private final IntArrayFIFOQueue active = new IntArrayFIFOQueue();
    private final IntArrayFIFOQueue orphans = new IntArrayFIFOQueue();

    /** Takes the cost of parting two neighbours, and how much each value of a noisy pixel pulls towards +1. */
    GridCut(Bitmap picture, double link, IntToDoubleFunction pull) {
        this.picture = picture;
        stride = picture.width() + 1;
        steps = new int[] {1, -1, stride, -stride};
        int cells = stride * (picture.height() + 2);
        room = new double[SIDES * cells];
        supply = new double[cells];
        trees = new byte[cells];
        parents = new byte[cells];
        queued = new boolean[cells];
        checked = new int[cells];
        distances = new int[cells];
        for (int row = 0, pixel = 0; row < picture.height(); row++) {
            for (int column = 0; column < picture.width(); column++) {
                int cell = cell(row, column);
                supply[cell] = pull.applyAsDouble(picture.pixels()[pixel++]);
                room[SIDES * cell] = column + 1 < picture.width() ? link : 0;
                room[SIDES * cell + 1] = column > 0 ? link : 0;
                room[SIDES * cell + 2] = row + 1 < picture.height() ? link : 0;
                room[SIDES * cell + 3] = row > 0 ? link : 0;
            }
        }
    }

    private int cell(int row, int column) {
        return (row + 1) * stride + column;
    }

    Bitmap solve() {
        flowToNeighbours();
        for (int cell = 0; cell < supply.length; cell++) {
            if (supply[cell] != 0) {
                trees[cell] = supply[cell] > 0 ? SOURCE : SINK;
                parents[cell] = TERMINAL;
                distances[cell] = 1;
                activate(cell);
            }
        }
        while (!active.isEmpty()) {
            int cell = active.dequeueInt();
            queued[cell] = false;
            grow(cell);
        }
        byte[] pixels = new byte[picture.pixels().length];
        for (int pixel = 0; pixel < pixels.length; pixel++) {
            pixels[pixel] = trees[cell(pixel / picture.width(), pixel % picture.width())] == SOURCE ? SOURCE : SINK;
        }
        return new Bitmap(picture.width(), picture.height(), pixels);
    }

    /** Most of the flow goes just one step, and needs no search. */
    private void flowToNeighbours() {
        for (int cell = 0; cell < supply.length; cell++) {
            for (int side = 0; side < SIDES && supply[cell] > 0; side++) {
                int next = cell + steps[side];
                if (supply[next] < 0) {
                    double flow = Math.min(room[SIDES * cell + side], Math.min(supply[cell], -supply[next]));
                    push(cell, side, flow);
                    supply[cell] -= flow;
                    supply[next] += flow;
                }
            }
        }
    }

    private void push(int cell, int side, double flow) {
        room[SIDES * cell + side] -= flow;
        room[SIDES * (cell + steps[side]) + (side ^ 1)] += flow;
    }

    private void activate(int cell) {
        if (!queued[cell]) {
            queued[cell] = true;
            active.enqueue(cell);
        }
    }

    /** The room that would let a tree grow from a cell to its neighbour on one side. */
    private double outwards(int tree, int cell, int side) {
        return tree == SOURCE ? room[SIDES * cell + side] : room[SIDES * (cell + steps[side]) + (side ^ 1)];
    }

    private void grow(int cell) {
        for (int side = 0; side < SIDES && trees[cell] != FREE; side++) {
            int next = cell + steps[side];
            if (trees[next] == trees[cell] || outwards(trees[cell], cell, side) == 0) {
                continue;
            }
            if (trees[next] == FREE) {
                trees[next] = trees[cell];
                parents[next] = (byte) (side ^ 1);
                checked[next] = checked[cell];
                distances[next] = distances[cell] + 1;
                activate(next);
            } else {
                augment(trees[cell] == SOURCE ? cell : next, trees[cell] == SOURCE ? side : side ^ 1);
                // The trees have changed, so this cell's sides are looked at again from the first.
                side = -1;
            }
        }
    }

    /** Sends all it can along the path through the edge from a source cell to a sink cell, and mends the trees. */
    private void augment(int from, int side) {
        int to = from + steps[side];
        double flow = Math.min(room[SIDES * from + side], Math.min(narrowest(from), narrowest(to)));
        push(from, side, flow);
        drain(from, flow);
        drain(to, flow);
        clock++;
        while (!orphans.isEmpty()) {
            adopt(orphans.dequeueInt());
        }
    }

    private double narrowest(int leaf) {
        double least = Double.POSITIVE_INFINITY;
        int cell = leaf;
        for (; parents[cell] != TERMINAL; cell += steps[parents[cell]]) {
            least = Math.min(least, outwards(trees[leaf], cell + steps[parents[cell]], parents[cell] ^ 1));
        }
        return Math.min(least, Math.abs(supply[cell]));
    }

    private void drain(int leaf, double flow) {
        int tree = trees[leaf];
        int cell = leaf;
        while (parents[cell] != TERMINAL) {
            int side = parents[cell];
            int parent = cell + steps[side];
            push(tree == SOURCE ? parent : cell, tree == SOURCE ? side ^ 1 : side, flow);
            if (outwards(tree, parent, side ^ 1) == 0) {
                orphan(cell);
            }
            cell = parent;
        }
        supply[cell] -= tree * flow;
        if (supply[cell] == 0) {
            orphan(cell);
        }
    }

    private void orphan(int cell) {
        parents[cell] = ORPHAN;
        orphans.enqueue(cell);
    }

    private void adopt(int cell) {
        int nearest = Integer.MAX_VALUE;
        int chosen = -1;
        for (int side = 0; side < SIDES; side++) {
            int next = cell + steps[side];
            int distance = trees[next] == trees[cell] && outwards(trees[cell], next, side ^ 1) > 0
                    ? distance(next)
                    : Integer.MAX_VALUE;
            if (distance < nearest) {
                nearest = distance;
                chosen = side;
            }
        }
        if (chosen < 0) {
            free(cell);
        } else {
            parents[cell] = (byte) chosen;
            checked[cell] = clock;
            distances[cell] = nearest + 1;
        }
    }

    /** How far a cell is from its terminal, or the greatest int if an orphan cuts it off. */
    private int distance(int start) {
        int distance = 0;
        int cell = start;
        for (; checked[cell] != clock && parents[cell] < TERMINAL; cell += steps[parents[cell]]) {
            distance++;
        }
        if (parents[cell] == ORPHAN) {
            return Integer.MAX_VALUE;
        }
        distance += parents[cell] == TERMINAL ? 1 : distances[cell];
        for (int on = start, left = distance; on != cell; on += steps[parents[on]]) {
            checked[on] = clock;
            distances[on] = left--;
        }
        return distance;
    }

    private void free(int cell) {
        for (int side = 0; side < SIDES; side++) {
            int next = cell + steps[side];
            if (trees[next] == trees[cell]) {
                if (outwards(trees[cell], next, side ^ 1) > 0) {
                    activate(next);
                }
                if (parents[next] == (side ^ 1)) {
                    orphan(next);
                }
            }
        }
        trees[cell] = FREE;
    }
}
