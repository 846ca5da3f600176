package dev.trellis.service.cluster;

import dev.trellis.event.UserError;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats one step until it is closed. Kafka's transient errors are retried; any other ends the service. */
public final class BackgroundLoop implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundLoop.class);
    private static final long RETRY_MILLIS = 500;

    private final Thread thread;
    private volatile boolean closed;

    public BackgroundLoop(String name, Duration pause, Runnable step, Consumer<Throwable> failure) {
        thread = new Thread(() -> run(pause, step), "trellis-" + name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, cause) -> failure.accept(cause));
        thread.start();
    }

    private void run(Duration pause, Runnable step) {
        try {
            while (!closed) {
                Thread.sleep(attempt(step) ? pause.toMillis() : RETRY_MILLIS);
            }
        } catch (InterruptedException | InterruptException e) {
            LOG.debug("Closed", e);
        }
    }

    private static boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (RetriableException | UserError e) {
            if (!isPassing(e)) {
                throw e;
            }
            LOG.debug("Will try again", e);
            return false;
        }
    }

    public static boolean isPassing(RuntimeException fault) {
        return fault instanceof RetriableException || fault.getCause() instanceof RetriableException;
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join(Cluster.PATIENCE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
