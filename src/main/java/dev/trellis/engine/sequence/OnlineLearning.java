package dev.trellis.engine.sequence;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.learn.LearningJournal;
import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.hmm.Expectations;
import dev.trellis.internal.hmm.LearningSchedule;
import dev.trellis.internal.statistics.CompoundStatistics;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.hipparchus.exception.MathRuntimeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Online EM for one partition. Each key's events are smoothed a block at a time, and their statistics join the
 * partition's, which fade as the whole service sees more events. The model in use is fitted to all partitions'
 * statistics, so once input stops every partition has the same one.
 */
final class OnlineLearning implements Stepper.Lessons {
    private static final Logger LOG = LoggerFactory.getLogger(OnlineLearning.class);
    private static final int BLOCK_EVENTS = 16;
    private static final long SHARD = 0;

    /** The file's model always counts as this many events in each state, so nothing that it allows becomes impossible. */
    private static final double PRIOR_EVENTS = 5;

    /** An event hundreds of deviations from every state is a glitch, which would widen a state for a long time. */
    private static final double GLITCH = 1e5;

    private final String model;
    private final ModelMonitor monitor;
    private final Hmm base;
    private final LearningSchedule schedule;
    private final String lineage;
    private final PublishedShards published;
    private final int partition;
    private final LearningJournal journal;
    private final CompoundStatistics prior;
    private Tally own;
    private Hmm current;
    private Expectations pending;
    private int pendingEvents;
    private long publishedChanges;
    private boolean warned;
    private List<Tally> others = List.of();

    /**
     * One partition's statistics.
     *
     * @param events how many it has learned from
     * @param asOf how many all partitions had learned from when these were last faded
     */
    private record Tally(long events, long asOf, CompoundStatistics statistics) {}

    OnlineLearning(DeployedModel deployed, Hmm base, LearningSchedule schedule, Ports ports) {
        model = deployed.name();
        monitor = ports.results().monitor(model);
        this.base = base;
        this.schedule = schedule;
        lineage = deployed.lineage();
        published = ports.exchange().published(lineage);
        partition = ports.exchange().partition();
        journal = new LearningJournal(deployed, ports.store(), ports.exchange());
        prior = Expectations.prior(base, PRIOR_EVENTS, feature -> PRIOR_EVENTS);
        own = new Tally(0, 0, Expectations.empty(base));
        current = base;
        pending = new Expectations(base);
        journal.restoreShards((shard, in) -> own = read(in));
        readOthers();
        refit();
        journal.restoreLessons(in -> count(ObservationSequence.read(in.bytes(), base.size())));
    }

    /** The model to use now. */
    Hmm hmm() {
        if (pendingEvents >= schedule.batch() || publishedChanges != published.changes()) {
            readOthers();
            refit();
        }
        return current;
    }

    @Override
    public void before(KeyState keyState, Decoder decoder) {
        if (keyState.block == null || !keyState.lineage.equals(lineage)) {
            keyState.block = decoder.startBlock();
            keyState.lineage = lineage;
        }
    }

    @Override
    public void after(KeyState keyState, Row row, @Nullable String label) {
        ObservationSequence block = requireNonNull(keyState.block);
        block.add(
                row.numbers(),
                label == null ? ObservationSequence.UNLABELLED : base.states().indexOf(label));
        boolean glitch = requireNonNull(keyState.decoder).surprise() > GLITCH;
        if (glitch || block.length() == BLOCK_EVENTS) {
            learn(glitch ? block.part(0, block.length() - 1) : block);
            keyState.block = null;
        }
    }

    @Override
    public void ending(KeyState keyState) {
        if (keyState.block != null && keyState.lineage.equals(lineage)) {
            learn(keyState.block);
        }
    }

    private void learn(ObservationSequence block) {
        if (block.length() > 0) {
            journal.record(block::write);
            count(block);
        }
    }

    private void count(ObservationSequence block) {
        pendingEvents += pending.add(block) > NEGATIVE_INFINITY ? block.length() : 0;
    }

    private void readOthers() {
        if (publishedChanges != published.changes()) {
            publishedChanges = published.changes();
            Map<Integer, Tally> exchange = new TreeMap<>();
            published.forEach((place, in) -> exchange.put(place.partition(), read(in)));
            exchange.remove(partition);
            others = List.copyOf(exchange.values());
        }
    }

    /** Takes in the pending events, and fits the model to everyone's statistics. */
    private void refit() {
        long all = own.events
                + pendingEvents
                + others.stream().mapToLong(Tally::events).sum();
        if (pendingEvents > 0) {
            own.statistics.scale(schedule.kept(own.asOf, all));
            own.statistics.merge(pending.finish(), 1);
            own = new Tally(own.events + pendingEvents, all, own.statistics);
            pendingEvents = 0;
        }
        CompoundStatistics total = Expectations.empty(base);
        total.merge(prior, 1);
        Stream.concat(Stream.of(own), others.stream())
                .forEach(tally -> total.merge(tally.statistics, schedule.kept(tally.asOf, all)));
        current = all == 0 ? base : fit(total);
        pending = new Expectations(current);
    }

    private Hmm fit(CompoundStatistics total) {
        // The prior keeps variances above zero, so the floors can be as low as they go.
        double[] spread = new double[base.fields().size()];
        Arrays.fill(spread, Double.MIN_NORMAL);
        try {
            return Expectations.fit(base, total, spread);
        } catch (MathRuntimeException singular) {
            // Rounding has made a covariance singular. The same events would do so again after any restart.
            report(singular);
            return current;
        }
    }

    /** Fits are tried several times a second, so only the first failure is logged. */
    private void report(MathRuntimeException failure) {
        monitor.fitFailed();
        if (!warned) {
            warned = true;
            LOG.warn(
                    "Online learning could not fit the model {} in partition {}, because a covariance has become singular ({})."
                            + " It keeps the last good fit and goes on trying; trellis_fits_failed_total counts the failures",
                    model,
                    partition,
                    failure.getMessage());
        }
    }

    boolean unshared() {
        return journal.pending();
    }

    void share() {
        if (journal.pending()) {
            readOthers();
            refit();
            Packer out = new Packer().putLong(own.events).putLong(own.asOf);
            own.statistics.tables().forEach(row -> out.putDoubles(row, base.size()));
            journal.publish(SHARD, out);
            journal.settle();
        }
    }

    private Tally read(StoredValue.Payload shard) {
        ByteBuffer in = shard.bytes();
        Tally tally = new Tally(in.getLong(), in.getLong(), Expectations.empty(base));
        tally.statistics.tables().forEach(row -> Packer.doubles(in, row, base.size()));
        return tally;
    }
}
