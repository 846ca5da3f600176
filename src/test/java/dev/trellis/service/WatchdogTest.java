package dev.trellis.service;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.service.Watchdog.Signs;
import org.junit.jupiter.api.Test;

class WatchdogTest {
    private final Watchdog watchdog = new Watchdog(0);

    @Test
    void aRestoreMayTakeAnyTimeWhileItGetsOn() {
        watchdog.check(500, new Signs(false, false, 0, 10));
        watchdog.check(1000, new Signs(false, false, 0, 20));
        watchdog.check(1600, new Signs(false, false, 0, 20));
        assertThatThrownBy(() -> watchdog.check(1601, new Signs(false, false, 0, 20)))
                .hasMessageContaining("without progress");
    }

    @Test
    void anOutageIsWaitedOutAndDoesNotCountAfterwards() {
        assertThatNoException().isThrownBy(() -> {
            watchdog.check(5000, new Signs(false, true, 5000, 0));
            watchdog.check(5020, new Signs(false, false, 5020, 0));
        });
    }

    @Test
    void aThreadThatNoLongerPollsIsStuck() {
        assertThatThrownBy(() -> watchdog.check(700, new Signs(true, false, 601, 0)))
                .hasMessageContaining("has not polled");
    }
}
