package dev.trellis.service.wire;

import dev.trellis.engine.event.Result;
import java.util.List;
import java.util.Locale;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;

/** A public topic, and the schema of its values. */
public enum Channel {
    OBSERVATIONS,
    LABELS,
    BELIEFS,
    CHANGES,
    DECODED,
    ALERTS,
    STATES,
    CLASSIFICATIONS,
    INFERENCES,
    REJECTED;

    public static final List<Channel> OUTPUTS =
            List.of(BELIEFS, CHANGES, DECODED, ALERTS, STATES, CLASSIFICATIONS, INFERENCES, REJECTED);

    /** The topic's name without its prefix. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Schema schema() {
        return newRecord().getSchema();
    }

    /** An empty object of the class that is generated from the schema. */
    SpecificRecord newRecord() {
        return switch (this) {
            case OBSERVATIONS -> new dev.trellis.avro.Observation();
            case LABELS -> new dev.trellis.avro.Label();
            case BELIEFS -> new dev.trellis.avro.Belief();
            case CHANGES -> new dev.trellis.avro.Change();
            case DECODED -> new dev.trellis.avro.Run();
            case ALERTS -> new dev.trellis.avro.Alert();
            case STATES -> new dev.trellis.avro.Status();
            case CLASSIFICATIONS -> new dev.trellis.avro.Classification();
            case INFERENCES -> new dev.trellis.avro.Inference();
            case REJECTED -> new dev.trellis.avro.Rejection();
        };
    }

    public static Channel of(Result result) {
        if (result instanceof Result.Belief) {
            return BELIEFS;
        } else if (result instanceof Result.Run) {
            return DECODED;
        } else if (result instanceof Result.Change) {
            return CHANGES;
        } else if (result instanceof Result.Status) {
            return STATES;
        } else if (result instanceof Result.Alert) {
            return ALERTS;
        } else if (result instanceof Result.Classification) {
            return CLASSIFICATIONS;
        }
        return result instanceof Result.Inference ? INFERENCES : REJECTED;
    }
}
