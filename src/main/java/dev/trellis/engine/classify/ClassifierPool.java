package dev.trellis.engine.classify;

import dev.trellis.classifier.Classifier;
import dev.trellis.classifier.Design;
import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.internal.bayes.ClassifierStatistics;
import dev.trellis.internal.bayes.StatisticsPage;
import dev.trellis.internal.codec.StoredValue;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One classifier for all of a process's partitions: the file's counts, plus those partitions' own as they stand, plus
 * every other partition's as last published. Callers hold the lock of {@link PublishedShards}.
 */
final class ClassifierPool implements PublishedShards.Pool {
    private final PublishedShards published;
    private final Design design;
    private final List<StatisticsPage> base;
    private final Map<Integer, ClassifierStatistics> local = new HashMap<>();
    private final Map<PublishedShards.ShardId, StatisticsPage> remoteMoments =
            new TreeMap<>(Comparator.comparingInt(PublishedShards.ShardId::partition)
                    .thenComparingLong(PublishedShards.ShardId::shard));
    private @Nullable Classifier total;
    private boolean momentsStale;

    ClassifierPool(PublishedShards published, Design design, List<StatisticsPage> base) {
        this.published = published;
        this.design = design;
        this.base = base;
    }

    void join(int partition, ClassifierStatistics own) {
        local.put(partition, own);
        total = null;
    }

    /** Removes a partition, and with it its uncommitted counts. Returns whether it was the last one. */
    boolean leave(int partition, ClassifierStatistics own) {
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
                            base.stream().filter(StatisticsPage::hasMoments),
                            local.values().stream().flatMap(own -> own.slices(true)),
                            remoteMoments.values().stream())
                    .flatMap(pages -> pages)
                    .forEach(page -> classifier.knowledge().add(page, 1));
        }
        return classifier;
    }

    private Classifier rebuild() {
        Classifier classifier = new Classifier(design);
        total = classifier;
        remoteMoments.clear();
        momentsStale = false;
        Stream.concat(base.stream(), local.values().stream().flatMap(own -> own.slices(false)))
                .forEach(page -> classifier.knowledge().add(page, 1));
        published.forEach((id, shard) -> replace(id, null, shard));
        return classifier;
    }

    @Override
    public void replace(
            PublishedShards.ShardId id, StoredValue.@Nullable Payload before, StoredValue.@Nullable Payload after) {
        if (total == null || local.containsKey(id.partition())) {
            return;
        }
        ClassifierStatistics sum = total.knowledge();
        StatisticsPage newer = after == null ? null : sum.read(id.shard(), after.bytes());
        if (after == null) {
            total = null;
        } else if (newer != null && newer.hasMoments()) {
            remoteMoments.put(id, newer);
            momentsStale = true;
        } else if (newer != null) {
            sum.add(newer, 1);
            StatisticsPage older = before == null ? null : sum.read(id.shard(), before.bytes());
            if (older != null) {
                sum.add(older, -1);
            }
        }
    }
}
