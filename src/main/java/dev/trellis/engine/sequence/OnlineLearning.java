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
 * Online EM for one partition. Each key's events are smoothed a window at a time, and their statistics join the
 * partition's, which decay as the whole service sees more events. The model in use is fitted to all partitions'
 * statistics, so once input stops every partition has the same one.
 */
final class OnlineLearning implements SequenceLearner {
    private static final Logger LOG = LoggerFactory.getLogger(OnlineLearning.class);
    private static final int WINDOW_EVENTS = 16;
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
    private Shard own;
    private Hmm current;
    private Expectations pending;
    private int pendingEvents;
    private long publishedChanges;
    private boolean warned;
    private List<Shard> others = List.of();

    /**
     * One partition's statistics.
     *
     * @param events how many it has learned from
     * @param asOf how many all partitions had learned from when these were last decayed
     */
    private record Shard(long events, long asOf, CompoundStatistics statistics) {}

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
        own = new Shard(0, 0, Expectations.empty(base));
        current = base;
        pending = new Expectations(base);
        journal.restoreShards((shard, in) -> own = read(in));
        readOthers();
        refit();
        journal.restoreEntries(in -> count(ObservationSequence.read(in.bytes(), base.size())));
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
    public void beforeStep(KeyState keyState, Decoder decoder) {
        if (keyState.learningWindow == null || !keyState.lineage.equals(lineage)) {
            keyState.learningWindow = decoder.startBlock();
            keyState.lineage = lineage;
        }
    }

    @Override
    public void afterStep(KeyState keyState, Row row, @Nullable String label) {
        ObservationSequence window = requireNonNull(keyState.learningWindow);
        window.add(
                row.numbers(),
                label == null ? ObservationSequence.UNLABELLED : base.states().indexOf(label));
        boolean glitch = requireNonNull(keyState.decoder).surprise() > GLITCH;
        if (glitch || window.length() == WINDOW_EVENTS) {
            learn(glitch ? window.part(0, window.length() - 1) : window);
            keyState.learningWindow = null;
        }
    }

    @Override
    public void beforeEnd(KeyState keyState) {
        if (keyState.learningWindow != null && keyState.lineage.equals(lineage)) {
            learn(keyState.learningWindow);
        }
    }

    private void learn(ObservationSequence window) {
        if (window.length() > 0) {
            journal.append(window::write);
            count(window);
        }
    }

    private void count(ObservationSequence window) {
        pendingEvents += pending.add(window) > NEGATIVE_INFINITY ? window.length() : 0;
    }

    private void readOthers() {
        if (publishedChanges != published.changes()) {
            publishedChanges = published.changes();
            Map<Integer, Shard> byPartition = new TreeMap<>();
            published.forEach((place, in) -> byPartition.put(place.partition(), read(in)));
            byPartition.remove(partition);
            others = List.copyOf(byPartition.values());
        }
    }

    /** Takes in the pending events, and fits the model to everyone's statistics. */
    private void refit() {
        long all = own.events
                + pendingEvents
                + others.stream().mapToLong(Shard::events).sum();
        if (pendingEvents > 0) {
            own.statistics.scale(schedule.kept(own.asOf, all));
            own.statistics.merge(pending.finish(), 1);
            own = new Shard(own.events + pendingEvents, all, own.statistics);
            pendingEvents = 0;
        }
        CompoundStatistics total = Expectations.empty(base);
        total.merge(prior, 1);
        Stream.concat(Stream.of(own), others.stream())
                .forEach(shard -> total.merge(shard.statistics, schedule.kept(shard.asOf, all)));
        current = all == 0 ? base : fit(total);
        pending = new Expectations(current);
    }

    private Hmm fit(CompoundStatistics total) {
        // The prior keeps variances above zero, so the floors can be as low as they go.
        double[] spread = new double[base.rowWidth()];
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
            journal.clear();
        }
    }

    private Shard read(StoredValue.Payload stored) {
        ByteBuffer in = stored.bytes();
        Shard shard = new Shard(in.getLong(), in.getLong(), Expectations.empty(base));
        shard.statistics.tables().forEach(row -> Packer.doubles(in, row, base.size()));
        return shard;
    }
}
