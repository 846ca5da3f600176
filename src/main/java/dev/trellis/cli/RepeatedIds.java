package dev.trellis.cli;

import it.unimi.dsi.fastutil.objects.ObjectLinkedOpenHashSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notices rows that have the key and id of a row shortly before them. */
final class RepeatedIds {
    private static final int REMEMBERED = 100_000;

    private final ObjectLinkedOpenHashSet<List<String>> recent = new ObjectLinkedOpenHashSet<>();
    private long repeats;
    private long firstLine;

    void add(String key, @Nullable String id, long line) {
        if (id != null && !recent.add(List.of(key, id))) {
            firstLine = repeats++ == 0 ? line : firstLine;
        }
        if (recent.size() > REMEMBERED) {
            recent.removeFirst();
        }
    }

    Optional<String> note() {
        return repeats == 0
                ? Optional.empty()
                : Optional.of(repeats + " rows repeat an id of their key, the first in line " + firstLine
                        + "; an HMM rejects one as a duplicate if its time and values repeat too");
    }
}
