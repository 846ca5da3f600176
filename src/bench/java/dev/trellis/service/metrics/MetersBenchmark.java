package dev.trellis.service.metrics;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.model.Model;
import dev.trellis.service.wire.Channel;
import dev.trellis.support.FixedModels;
import dev.trellis.support.RandomModels;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** What the metrics cost: every meter that an event can touch, on every event, and a scrape. */
@State(Scope.Thread)
public class MetersBenchmark {
    /** The meters look only at whether a result is an alert, so one stands for all others. */
    private static final Result.Finding FINDING =
            new Result.Run(new Subject("k", "bench", "v"), "sequence", "s0", 0, 0, 0, 0, true, null);

    /** The states. */
    @Param("16")
    public int shape;

    private Meters meters;
    private PartitionMetrics partition;
    private List<String> states;
    private long events;

    @Setup
    public void setUp() {
        Model model = RandomModels.model("bench", RandomModels.standard("categorical", shape));
        states = model.hmm().states();
        meters = new Meters(new FixedModels(model));
        partition = new PartitionMetrics(meters);
        partition.open();
    }

    @Benchmark
    public void event() {
        PartitionMetrics.Share share = partition.of("bench");
        long now = ++events >> 8;
        share.received(1, now - 30, now);
        share.applied(0);
        share.surprised(2.5);
        share.moved(states.get((int) (events % shape)), states.get((int) ((events + 1) % shape)));
        share.announced();
        share.decided(3, true);
        partition.of("bench").grew(20);
        meters.of("bench").published(Channel.BELIEFS, FINDING);
        meters.of("bench").published(Channel.DECODED, FINDING);
    }

    @Benchmark
    public String scrape() {
        return meters.scrape();
    }
}
