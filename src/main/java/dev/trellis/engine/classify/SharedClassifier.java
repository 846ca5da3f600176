package dev.trellis.engine.classify;

import dev.trellis.classifier.Design;
import dev.trellis.classifier.Prediction;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.learn.LearningJournal;
import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.Event;
import dev.trellis.internal.bayes.ClassifierStatistics;
import dev.trellis.internal.bayes.Example;
import dev.trellis.internal.bayes.StatisticsPage;
import dev.trellis.internal.bayes.Workload;
import dev.trellis.internal.codec.Packer;
import dev.trellis.model.ClassifierDefinition;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** One partition's use of the classifier that all partitions learn together. */
final class SharedClassifier {
    private final DeployedModel deployed;
    private final PublishedShards published;
    private final int partition;
    private final ClassifierPool pool;
    private final ClassifierStatistics own;
    private final LearningJournal journal;
    private final ModelMonitor monitor;
    private final boolean shared;

    SharedClassifier(DeployedModel deployed, Design design, Ports ports) {
        this.deployed = deployed;
        published = ports.exchange().published(deployed.lineage());
        partition = ports.exchange().partition();
        shared = ports.exchange().shared();
        monitor = ports.results().monitor(deployed.name());
        own = new ClassifierStatistics(design);
        journal = new LearningJournal(deployed, ports.store(), ports.exchange());
        journal.restoreShards(
                (shard, in) -> Optional.ofNullable(own.read(shard, in.bytes())).ifPresent(page -> own.add(page, 1)));
        own.forgetChanges();
        journal.restoreEntries(page -> {
            ByteBuffer in = page.bytes();
            own.learn(Example.read(in), Packer.text(in), in.getLong());
        });
        List<StatisticsPage> base = deployed.base()
                .as(ClassifierDefinition.class, ClassifierDefinition.KIND)
                .slices();
        synchronized (published) {
            pool = published.pool(
                    deployed.model().version(),
                    ClassifierPool.class,
                    () -> new ClassifierPool(published, design, base));
            pool.join(partition, own);
        }
    }

    Prediction predict(Example example) {
        synchronized (published) {
            return pool.classifier().predict(example);
        }
    }

    /** Estimates the work of classifying the examples that the action adds. */
    double work(Consumer<Workload> examples) {
        synchronized (published) {
            Workload workload = pool.classifier().workload();
            examples.accept(workload);
            return workload.steps();
        }
    }

    /**
     * Throws {@link BadEvent} if there is no room for a label as a class, or its event is too old to count.
     *
     * @param time the event's, or {@link Event#NO_TIME} if that is not known yet
     */
    void requireLearnable(String label, long time) {
        synchronized (published) {
            ClassifierStatistics total = pool.classifier().knowledge();
            total.requireRoomFor(label);
            total.requireRecent(time);
        }
    }

    void learn(Example example, String label, long time) {
        Example admitted;
        synchronized (published) {
            ClassifierStatistics total = pool.classifier().knowledge();
            admitted = total.admit(example);
            total.learn(admitted, label, time);
            if (shared) {
                own.learn(admitted, label, time);
            }
        }
        if (!admitted.equals(example)) {
            monitor.overflowed(symbols(example) - symbols(admitted));
        }
        journal.append(out -> {
            admitted.write(out);
            out.putText(label).putLong(time);
        });
    }

    private static int symbols(Example example) {
        return example.symbols().stream().mapToInt(List::size).sum();
    }

    boolean unshared() {
        return journal.pending();
    }

    /** Only this thread changes the partition's own counts, so it reads them without the lock. */
    void share() {
        if (journal.pending()) {
            Packer out = new Packer();
            own.takeChanges((shard, page) -> {
                page.write(out.clear());
                journal.publish(shard, out);
            });
            journal.clear();
        }
    }

    <T> T withTotal(Function<ClassifierStatistics, T> action) {
        synchronized (published) {
            return action.apply(pool.classifier().knowledge());
        }
    }

    void close() {
        synchronized (published) {
            if (pool.leave(partition, own)) {
                published.release(deployed.model().version());
            }
        }
    }
}
