package dev.trellis.engine.classify;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.Distribution;
import dev.trellis.event.Reason;
import dev.trellis.internal.bayes.Example;
import dev.trellis.internal.codec.Packer;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for an event id: an event that waits for its label, a label that waits for its event, or just the
 * label once both have come, so that a repeat counts once.
 *
 * @param inputs a hash of the features that the event was read for
 * @param early the record of a label that still waits
 */
public record KeptEvent(
        long recordTimestamp,
        long deadline,
        int inputs,
        @Nullable Scored event,
        @Nullable String label,
        @Nullable Origin early) {
    /** An event as it was scored, and the prediction that was served. */
    record Scored(Example example, long time, @Nullable String predicted, Distribution probabilities) {}

    public static final KeyedStore.Codec<KeptEvent> CODEC = new KeyedStore.Codec<>() {
        @Override
        public Class<KeptEvent> type() {
            return KeptEvent.class;
        }

        @Override
        public void write(KeptEvent kept, Packer out) {
            out.putLong(kept.recordTimestamp)
                    .putLong(kept.deadline)
                    .putInt(kept.inputs)
                    .putFlag(kept.event != null);
            if (kept.event != null) {
                Distribution served = kept.event.probabilities;
                kept.event.example.write(out);
                out.putLong(kept.event.time)
                        .putOptionalText(kept.event.predicted)
                        .putTexts(served.names())
                        .putDoubles(served.values(), served.values().length);
            }
            out.putOptionalText(kept.label).putFlag(kept.early != null);
            if (kept.early != null) {
                kept.early.write(out);
            }
        }

        @Override
        public KeptEvent read(ByteBuffer in, int format) {
            return new KeptEvent(
                    in.getLong(),
                    in.getLong(),
                    in.getInt(),
                    Packer.flag(in)
                            ? new Scored(Example.read(in), in.getLong(), Packer.optionalText(in), distribution(in))
                            : null,
                    Packer.optionalText(in),
                    Packer.flag(in) ? Origin.read(in) : null);
        }
    };

    private static Distribution distribution(ByteBuffer in) {
        List<String> names = Packer.texts(in);
        double[] values = new double[names.size()];
        Packer.doubles(in, values, values.length);
        return new Distribution(names, values);
    }

    KeptEvent settled(String truth) {
        return new KeptEvent(recordTimestamp, deadline, inputs, null, truth, null);
    }

    /** Rejects the label, if one still waits here. */
    public void rejectEarly(KeyedStore.Key key, Reason reason, String message, ResultSink results) {
        if (early != null) {
            String kafkaKey = key.name().substring(0, key.name().lastIndexOf(LateLabels.SEPARATOR));
            results.publish(new Result.Rejection(
                    kafkaKey.isEmpty() ? null : kafkaKey, key.model().name(), reason, message, early));
        }
    }
}
