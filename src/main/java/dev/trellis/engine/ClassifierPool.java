package dev.trellis.engine;

import dev.trellis.classifier.Classifier;
import dev.trellis.classifier.Design;
import dev.trellis.classifier.Knowledge;
import dev.trellis.classifier.Slice;
import dev.trellis.event.Stored;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One classifier for all of a process's partitions: the file's counts, plus those partitions' own as they stand, plus
 * every other partition's as last published. Callers hold the board's lock.
 */
final class ClassifierPool implements Board.Pool {
    private final Board board;
    private final Design design;
    private final List<Slice> base;
    private final Map<Integer, Knowledge> local = new HashMap<>();
    private final Map<Board.Place, Slice> remoteMoments =
            new TreeMap<>(Comparator.comparingInt(Board.Place::partition).thenComparingLong(Board.Place::shard));
    private @Nullable Classifier total;
    private boolean momentsStale;

    ClassifierPool(Board board, Design design, List<Slice> base) {
        this.board = board;
        this.design = design;
        this.base = base;
    }

    void join(int partition, Knowledge own) {
        local.put(partition, own);
        total = null;
    }

    /** What the partition had not committed leaves with it. Returns whether it was the last. */
    boolean leave(int partition, Knowledge own) {
        local.remove(partition, own);
        total = null;
        return local.isEmpty();
    }

    Classifier classifier() {
        Classifier classifier = total == null ? rebuild() : total;
        if (momentsStale) {
            momentsStale = false;
            classifier.knowledge().clearMoments();
            Stream.of(
                            base.stream().filter(Slice::hasMoments),
                            local.values().stream().flatMap(own -> own.slices(true)),
                            remoteMoments.values().stream())
                    .flatMap(slices -> slices)
                    .forEach(slice -> classifier.knowledge().add(slice, 1));
        }
        return classifier;
    }

    private Classifier rebuild() {
        Classifier classifier = new Classifier(design);
        total = classifier;
        remoteMoments.clear();
        momentsStale = false;
        Stream.concat(base.stream(), local.values().stream().flatMap(own -> own.slices(false)))
                .forEach(slice -> classifier.knowledge().add(slice, 1));
        board.forEach((place, shard) -> replace(place, null, shard));
        return classifier;
    }

    @Override
    public void replace(Board.Place place, Stored.@Nullable Payload before, Stored.@Nullable Payload after) {
        if (total == null || local.containsKey(place.partition())) {
            return;
        }
        Knowledge sum = total.knowledge();
        Slice newer = after == null ? null : sum.read(place.shard(), after.bytes());
        if (after == null) {
            total = null;
        } else if (newer != null && newer.hasMoments()) {
            remoteMoments.put(place, newer);
            momentsStale = true;
        } else if (newer != null) {
            sum.add(newer, 1);
            Slice older = before == null ? null : sum.read(place.shard(), before.bytes());
            if (older != null) {
                sum.add(older, -1);
            }
        }
    }
}
