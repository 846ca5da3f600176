package dev.trellis.files.read;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The order of a file's rows in time. */
final class RowOrder {
    private RowOrder() {}

    /** Whether some key's times fall more than once and no key's ever rise. */
    static boolean isNewestFirst(List<EventRow> rows) {
        Map<String, Long> last = new HashMap<>();
        int falls = 0;
        for (EventRow row : rows) {
            Long before = row.event().timed() ? last.put(row.key(), row.event().time()) : null;
            if (before != null && row.event().time() > before) {
                return false;
            }
            falls += before != null && row.event().time() < before ? 1 : 0;
        }
        return falls > 1;
    }

    /** Sorts by time. Equal times keep their order, which in a file that runs backwards is from the bottom up. */
    static void sort(List<EventRow> rows) {
        if (isNewestFirst(rows)) {
            Collections.reverse(rows);
        }
        // A row without a time stays behind the one before it.
        Map<String, Long> latest = new HashMap<>();
        long[] times = rows.stream()
                .mapToLong(row -> latest.merge(
                        row.key(),
                        row.event().time(),
                        (before, own) -> row.event().timeOr(before)))
                .toArray();
        int[] order = IntStream.range(0, times.length).toArray();
        IntArrays.mergeSort(order, (one, other) -> Long.compare(times[one], times[other]));
        Collections.copy(rows, Arrays.stream(order).mapToObj(rows::get).toList());
    }
}
