package dev.trellis.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WaitingTimeTest {
    private static final long HOUR = 3_600_000;

    private long now = 100 * HOUR;
    private final WaitingTime waiting = new WaitingTime(now, now * 1_000_000);

    private long tickAfter(long millis) {
        now += millis;
        return waiting.tick(now, now * 1_000_000);
    }

    @Test
    void allTimeCountsAfterARecentRecord() {
        waiting.record(now - 500, now);
        assertThat(tickAfter(3000) + tickAfter(3000)).isEqualTo(6000);
    }

    @Test
    void aBacklogCountsNoFasterThanItsTimestampsOrTheWallClock() {
        waiting.record(HOUR, now);
        waiting.record(HOUR + 100, now);
        assertThat(tickAfter(3000)).isEqualTo(100);
        waiting.record(50 * HOUR, now);
        assertThat(tickAfter(3000)).isEqualTo(3000);
    }

    @Test
    void oneRecordFromTheFutureDoesNotHideABacklog() {
        waiting.record(1000 * HOUR, now);
        waiting.record(HOUR, now);
        assertThat(tickAfter(3000)).isZero();
    }

    @Test
    void aStallDoesNotCountAndNeitherDoesTheTimeToReconnect() {
        waiting.record(now, now);
        assertThat(tickAfter(HOUR) + tickAfter(3000) + tickAfter(3000) + tickAfter(3000))
                .isZero();
        assertThat(tickAfter(3000)).isEqualTo(3000);
    }
}
