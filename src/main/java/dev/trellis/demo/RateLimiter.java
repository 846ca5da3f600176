package dev.trellis.demo;

import java.util.concurrent.locks.LockSupport;

/** Spaces out steps to a steady rate. */
public final class RateLimiter {
    private final double perSecond;
    private final Runnable beforePause;
    private final long start = System.nanoTime();
    private long steps;

    /** A rate of 0 never waits. */
    public RateLimiter(double perSecond, Runnable beforePause) {
        this.perSecond = perSecond;
        this.beforePause = beforePause;
    }

    /** Returns when the next step is due. */
    public void await() {
        long due = perSecond == 0 ? 0 : start + (long) (steps++ * 1e9 / perSecond);
        if (perSecond > 0 && due > System.nanoTime()) {
            beforePause.run();
            LockSupport.parkNanos(due - System.nanoTime());
        }
    }
}
