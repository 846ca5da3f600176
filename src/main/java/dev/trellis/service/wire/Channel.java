package dev.trellis.service.wire;

import dev.trellis.engine.event.Result;
import java.util.List;
import java.util.Locale;
import org.apache.avro.Schema;

/** A public topic, and the schema of its values. */
public enum Channel {
    OBSERVATIONS,
    LABELS,
    BELIEFS,
    CHANGES,
    DECODED,
    CLASSIFICATIONS,
    INFERENCES,
    REJECTED;

    public static final List<Channel> OUTPUTS =
            List.of(BELIEFS, CHANGES, DECODED, CLASSIFICATIONS, INFERENCES, REJECTED);

    /** The topic's name without its prefix. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Schema schema() {
        return switch (this) {
            case OBSERVATIONS -> dev.trellis.avro.Observation.getClassSchema();
            case LABELS -> dev.trellis.avro.Label.getClassSchema();
            case BELIEFS -> dev.trellis.avro.Belief.getClassSchema();
            case CHANGES -> dev.trellis.avro.Change.getClassSchema();
            case DECODED -> dev.trellis.avro.Run.getClassSchema();
            case CLASSIFICATIONS -> dev.trellis.avro.Classification.getClassSchema();
            case INFERENCES -> dev.trellis.avro.Inference.getClassSchema();
            case REJECTED -> dev.trellis.avro.Rejection.getClassSchema();
        };
    }

    public static Channel of(Result result) {
        if (result instanceof Result.Belief) {
            return BELIEFS;
        } else if (result instanceof Result.Run) {
            return DECODED;
        } else if (result instanceof Result.Change) {
            return CHANGES;
        } else if (result instanceof Result.Classification) {
            return CLASSIFICATIONS;
        }
        return result instanceof Result.Inference ? INFERENCES : REJECTED;
    }
}
