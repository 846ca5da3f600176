package dev.trellis.internal.hmm;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The matrices of the gaps that one thread met last. Gaps are often the same few multiples of a step. */
public final class GapCache {
    private static final int MOST_CELLS = 1 << 16;
    private static final int MOST_ENTRIES = 64;

    private @Nullable GapTransitions[] entries = {};

    GapTransitions get(int table, double gap, int[] everyState, Supplier<MatrixPowers.Power> power) {
        if (entries.length == 0) {
            entries = new GapTransitions
                    [Math.max(2, Math.min(MOST_ENTRIES, MOST_CELLS / everyState.length / everyState.length))];
        }
        int place = Math.floorMod(HashCommon.mix(Double.hashCode(gap) + table), entries.length);
        GapTransitions found = entries[place];
        if (found == null || found.gap != gap || found.table != table) {
            found = new GapTransitions(power.get(), table, gap, everyState);
            entries[place] = found;
        }
        return found;
    }
}
