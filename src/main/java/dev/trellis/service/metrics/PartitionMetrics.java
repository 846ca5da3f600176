package dev.trellis.service.metrics;

import dev.trellis.engine.handler.ModelMonitor;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What one partition holds and does, by model. Its thread writes, and scrapes read. */
public final class PartitionMetrics implements AutoCloseable {
    private final Meters meters;
    private final Map<String, Share> shares = new ConcurrentHashMap<>();

    public PartitionMetrics(Meters meters) {
        this.meters = meters;
    }

    /** Makes it count towards the gauges. */
    public void open() {
        meters.join(this);
    }

    public Share of(String model) {
        Share share = shares.get(model);
        return share != null ? share : shares.computeIfAbsent(model, Share::new);
    }

    @Nullable
    Share find(String model) {
        return shares.get(model);
    }

    /** Forgets every model but these. */
    public void retain(Set<String> models) {
        shares.keySet().retainAll(models);
    }

    @Override
    public void close() {
        meters.leave(this);
    }

    /** One model's part. */
    public final class Share implements ModelMonitor {
        /** Under load, one record in so many is timed; otherwise all are. */
        private static final int SAMPLED = 64;

        private final String model;
        private final Map<String, AtomicLong> keys = new ConcurrentHashMap<>();
        private final Map<String, AtomicLong> groups = new ConcurrentHashMap<>();
        private final AtomicLong bytes = new AtomicLong();
        private @Nullable ModelMeters cached;
        private long timedAt;
        private int untimed;

        Share(String model) {
            this.model = model;
        }

        private ModelMeters meters() {
            if (cached == null || cached.removed()) {
                cached = meters.of(model);
            }
            return cached;
        }

        long bytes() {
            return bytes.get();
        }

        Map<String, AtomicLong> keys() {
            return keys;
        }

        Map<String, AtomicLong> groups() {
            return groups;
        }

        public void grew(int more) {
            add(bytes, more);
        }

        /** Only one thread writes, so no atomic addition is needed. */
        private static void add(AtomicLong count, long more) {
            count.lazySet(count.getPlain() + more);
        }

        public void received(int events, long recordTimestamp, long now) {
            meters().events.increment(events);
            if (now != timedAt || ++untimed == SAMPLED) {
                timedAt = now;
                untimed = 0;
                meters().latency.record(now - recordTimestamp, TimeUnit.MILLISECONDS);
            }
        }

        @Override
        public void applied(int ignored) {
            if (ignored > 0) {
                meters().ignored.increment(ignored);
            }
        }

        @Override
        public void surprised(double surprise) {
            meters().surprised(surprise);
        }

        @Override
        public void moved(@Nullable String from, @Nullable String to) {
            if (from != null) {
                add(keys.computeIfAbsent(from, state -> new AtomicLong()), -1);
            }
            if (to != null) {
                add(keys.computeIfAbsent(to, state -> new AtomicLong()), 1);
            }
        }

        @Override
        public void listed(String group, int more) {
            add(groups.computeIfAbsent(group, unknown -> new AtomicLong()), more);
        }

        @Override
        public void announced() {
            meters().changes.increment();
        }

        @Override
        public void decided(long lag, boolean exact) {
            meters().decided(lag, exact);
        }

        @Override
        public void judged(@Nullable String predicted, String label, double probability) {
            meters().quality.add(predicted, label, probability);
        }

        @Override
        public void overflowed(int symbols) {
            meters().overflow.increment(symbols);
        }

        @Override
        public void fitFailed() {
            meters().failedFits.increment();
        }
    }
}
