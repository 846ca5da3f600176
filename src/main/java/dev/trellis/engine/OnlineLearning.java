package dev.trellis.engine;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.util.Objects.requireNonNull;

import dev.trellis.event.Packer;
import dev.trellis.event.Stored;
import dev.trellis.feature.Compound;
import dev.trellis.feature.Row;
import dev.trellis.hmm.Block;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Expectations;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Schedule;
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
    private final Monitor monitor;
    private final Hmm base;
    private final Schedule schedule;
    private final String lineage;
    private final Board board;
    private final int partition;
    private final Ledger ledger;
    private final Compound prior;
    private Tally own;
    private Hmm current;
    private Expectations pending;
    private int pendingEvents;
    private long boardChanges;
    private boolean warned;
    private List<Tally> others = List.of();

    /**
     * One partition's statistics.
     *
     * @param events how many it has learned from
     * @param asOf how many all partitions had learned from when these were last faded
     */
    private record Tally(long events, long asOf, Compound statistics) {}

    OnlineLearning(Deployed deployed, Hmm base, Schedule schedule, Ports ports) {
        model = deployed.name();
        monitor = ports.results().monitor(model);
        this.base = base;
        this.schedule = schedule;
        lineage = deployed.lineage();
        board = ports.tallies().board(lineage);
        partition = ports.tallies().partition();
        ledger = new Ledger(deployed, ports);
        prior = Expectations.prior(base, PRIOR_EVENTS, feature -> PRIOR_EVENTS);
        own = new Tally(0, 0, Expectations.empty(base));
        current = base;
        pending = new Expectations(base);
        ledger.restoreShards((shard, in) -> own = read(in));
        readOthers();
        refit();
        ledger.restoreLessons(in -> count(Block.read(in.bytes(), base.size())));
    }

    /** The model to use now. */
    Hmm hmm() {
        if (pendingEvents >= schedule.batch() || boardChanges != board.changes()) {
            readOthers();
            refit();
        }
        return current;
    }

    @Override
    public void before(Track track, Decoder decoder) {
        if (track.block == null || !track.lineage.equals(lineage)) {
            track.block = decoder.startBlock();
            track.lineage = lineage;
        }
    }

    @Override
    public void after(Track track, Row row, @Nullable String label) {
        Block block = requireNonNull(track.block);
        block.add(
                row.numbers(), label == null ? Block.UNLABELLED : base.states().indexOf(label));
        boolean glitch = requireNonNull(track.decoder).surprise() > GLITCH;
        if (glitch || block.length() == BLOCK_EVENTS) {
            learn(glitch ? block.part(0, block.length() - 1) : block);
            track.block = null;
        }
    }

    @Override
    public void ending(Track track) {
        if (track.block != null && track.lineage.equals(lineage)) {
            learn(track.block);
        }
    }

    private void learn(Block block) {
        if (block.length() > 0) {
            ledger.record(block::write);
            count(block);
        }
    }

    private void count(Block block) {
        pendingEvents += pending.add(block) > NEGATIVE_INFINITY ? block.length() : 0;
    }

    private void readOthers() {
        if (boardChanges != board.changes()) {
            boardChanges = board.changes();
            Map<Integer, Tally> tallies = new TreeMap<>();
            board.forEach((place, in) -> tallies.put(place.partition(), read(in)));
            tallies.remove(partition);
            others = List.copyOf(tallies.values());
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
        Compound total = Expectations.empty(base);
        total.merge(prior, 1);
        Stream.concat(Stream.of(own), others.stream())
                .forEach(tally -> total.merge(tally.statistics, schedule.kept(tally.asOf, all)));
        current = all == 0 ? base : fit(total);
        pending = new Expectations(current);
    }

    private Hmm fit(Compound total) {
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
        return ledger.pending();
    }

    void share() {
        if (ledger.pending()) {
            readOthers();
            refit();
            Packer out = new Packer().putLong(own.events).putLong(own.asOf);
            own.statistics.tables().forEach(row -> out.putDoubles(row, base.size()));
            ledger.publish(SHARD, out);
            ledger.settle();
        }
    }

    private Tally read(Stored.Payload shard) {
        ByteBuffer in = shard.bytes();
        Tally tally = new Tally(in.getLong(), in.getLong(), Expectations.empty(base));
        tally.statistics.tables().forEach(row -> Packer.doubles(in, row, base.size()));
        return tally;
    }
}
