package dev.trellis.engine;

import dev.trellis.classifier.Design;
import dev.trellis.classifier.Example;
import dev.trellis.classifier.Knowledge;
import dev.trellis.classifier.Prediction;
import dev.trellis.classifier.Slice;
import dev.trellis.classifier.Workload;
import dev.trellis.event.Event;
import dev.trellis.event.Packer;
import dev.trellis.model.ClassifierDefinition;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** One partition's use of the classifier that all partitions learn together. */
final class SharedClassifier {
    private final Deployed deployed;
    private final Board board;
    private final int partition;
    private final ClassifierPool pool;
    private final Knowledge own;
    private final Ledger ledger;
    private final Monitor monitor;
    private final boolean shared;

    SharedClassifier(Deployed deployed, Design design, Ports ports) {
        this.deployed = deployed;
        board = ports.tallies().board(deployed.lineage());
        partition = ports.tallies().partition();
        shared = ports.tallies().shared();
        monitor = ports.results().monitor(deployed.name());
        own = new Knowledge(design);
        ledger = new Ledger(deployed, ports);
        ledger.restoreShards(
                (shard, in) -> Optional.ofNullable(own.read(shard, in.bytes())).ifPresent(slice -> own.add(slice, 1)));
        own.forgetChanges();
        ledger.restoreLessons(page -> {
            ByteBuffer in = page.bytes();
            own.learn(Example.read(in), Packer.text(in), in.getLong());
        });
        List<Slice> base = deployed.base()
                .as(ClassifierDefinition.class, ClassifierDefinition.KIND)
                .slices();
        synchronized (board) {
            pool = board.pool(
                    deployed.model().version(), ClassifierPool.class, () -> new ClassifierPool(board, design, base));
            pool.join(partition, own);
        }
    }

    Prediction predict(Example example) {
        synchronized (board) {
            return pool.classifier().predict(example);
        }
    }

    /** The steps of work of the examples that the action adds. */
    double work(Consumer<Workload> examples) {
        synchronized (board) {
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
        synchronized (board) {
            Knowledge total = pool.classifier().knowledge();
            total.requireRoomFor(label);
            total.requireRecent(time);
        }
    }

    void learn(Example example, String label, long time) {
        Example admitted;
        synchronized (board) {
            Knowledge total = pool.classifier().knowledge();
            admitted = total.admit(example);
            total.learn(admitted, label, time);
            if (shared) {
                own.learn(admitted, label, time);
            }
        }
        if (!admitted.equals(example)) {
            monitor.overflowed(symbols(example) - symbols(admitted));
        }
        ledger.record(out -> {
            admitted.write(out);
            out.putText(label).putLong(time);
        });
    }

    private static int symbols(Example example) {
        return example.symbols().stream().mapToInt(List::size).sum();
    }

    boolean unshared() {
        return ledger.pending();
    }

    /** Only this thread changes the partition's own counts, so it reads them without the lock. */
    void share() {
        if (ledger.pending()) {
            Packer out = new Packer();
            own.takeChanges((shard, slice) -> {
                slice.write(out.clear());
                ledger.publish(shard, out);
            });
            ledger.settle();
        }
    }

    <T> T withTotal(Function<Knowledge, T> action) {
        synchronized (board) {
            return action.apply(pool.classifier().knowledge());
        }
    }

    void close() {
        synchronized (board) {
            if (pool.leave(partition, own)) {
                board.release(deployed.model().version());
            }
        }
    }
}
