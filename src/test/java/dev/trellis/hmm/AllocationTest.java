package dev.trellis.hmm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.support.RandomModels;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Once compiled, a step allocates nothing. The interpreter boxes vectors, so each test waits for the compiler. */
class AllocationTest {
    private static final int EVENTS = 2000;

    private static void assertAllocatesNothing(Runnable events) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = Long.MAX_VALUE;
        for (long end = System.nanoTime() + Duration.ofSeconds(30).toNanos();
                bytes >= EVENTS && System.nanoTime() < end; ) {
            long before = threads.getCurrentThreadAllocatedBytes();
            events.run();
            bytes = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertThat(bytes).as("bytes for %d events", EVENTS).isLessThan(EVENTS);
    }

    @ParameterizedTest
    @CsvSource({
        "categorical, 3",
        "categorical, 130",
        "banded, 64",
        "gaussian, 16",
        "full, 5",
        "mixture, 9",
        "poisson, 9",
        "student, 9",
        "gamma, 9",
        "negativeBinomial, 9",
        "vonMises, 9"
    })
    void theFilterAndViterbisRecursion(String type, int states) {
        Hmm hmm = RandomModels.standard(type, states);
        double[] rows = RandomModels.events(hmm, EVENTS, 1);
        IntStream.range(0, rows.length / 7).forEach(i -> rows[7 * i] = type.equals("full") ? rows[7 * i] : Double.NaN);
        Workspace workspace = new Workspace(hmm);
        Filter filter = new Filter(workspace);
        PathScores scores = new PathScores(states);
        int width = hmm.fields().size();
        assertAllocatesNothing(() -> {
            for (int at = 0; at < rows.length; at += width) {
                filter.observe(rows, at, 0);
                scores.advance(hmm.transitions, workspace.emit(rows, at), workspace);
            }
        });
    }

    @Test
    void anEventGivenAsAMapUnderTheGuardAgainstWildReadings() {
        Filter filter = RandomModels.standard("gaussian", 1).withOutliers(0.001).filter();
        double[] means = filter.hmm().features().get(0).table("means")[0];
        Map<String, Double> event = Map.of("a", means[0], "b", means[1], "c", means[2]);
        assertAllocatesNothing(() -> {
            for (int i = 0; i < EVENTS; i++) {
                filter.observe(event);
            }
        });
    }
}
