package dev.trellis.files.evaluate;

import dev.trellis.files.run.DecodedRow;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.field.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The bounded part of an HMM's decoded events that the report draws. A row's kept numbers are its first fields. */
final class Readings {
    static final int KEYS = 4;
    static final int FIELDS = 6;
    static final int POINTS = 1000;
    static final int STATES = 16;
    static final int SAMPLED = 5000;

    private final List<Field> fields;
    private final Map<String, Kept> traces = new LinkedHashMap<>();
    private final List<Kept> samples;
    private final SplittableRandom random = new SplittableRandom(1);

    /** Some rows, and how many they were chosen from. */
    static final class Kept {
        final List<DecodedRow> rows = new ArrayList<>();
        long total;
    }

    Readings(Hmm hmm) {
        fields = hmm.layout().slots().stream().limit(FIELDS).toList();
        samples = Stream.generate(Kept::new).limit(Math.min(STATES, hmm.size())).toList();
    }

    List<Field> fields() {
        return fields;
    }

    /** The first events of the first keys. */
    Map<String, Kept> traces() {
        return traces;
    }

    /** For each of the first states, a uniform sample of the events that were decoded to it. */
    List<Kept> samples() {
        return samples;
    }

    void add(DecodedRow row) {
        Kept trace = traces.computeIfAbsent(row.key(), key -> traces.size() < KEYS ? new Kept() : null);
        if (trace != null && trace.total++ < POINTS) {
            trace.rows.add(row);
        }
        if (row.decoded() < samples.size()) {
            sample(samples.get(row.decoded()), row);
        }
    }

    /** Reservoir sampling. */
    private void sample(Kept sample, DecodedRow row) {
        sample.total++;
        if (sample.total <= SAMPLED) {
            sample.rows.add(row);
            return;
        }
        long place = random.nextLong(sample.total);
        if (place < SAMPLED) {
            sample.rows.set((int) place, row);
        }
    }
}
