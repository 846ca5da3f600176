package dev.trellis.service.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.model.Model;
import dev.trellis.service.cluster.TopicIdentity;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The records of the models topic. A version's JSON is cut into parts that fit a broker's limit, under the keys
 * {@code version/NAME/HASH/PART}. They are written before the entry {@code model/NAME} that makes it active, so no
 * reader sees half a model. The topic also holds what all instances must agree on: the sources, under {@code sources},
 * and each topic that the state depends on, under {@code topic/NAME}.
 */
public final class ModelRecords {
    private static final int PART_BYTES = 900_000;

    private ModelRecords() {}

    /** One piece of a version's JSON. */
    public record Part(String name, String version, int index, int count, byte[] json) {
        public String key() {
            return partKey(name, version, index);
        }

        public byte[] toBytes() {
            return StoredValue.seal(new Packer()
                    .putText(name)
                    .putText(version)
                    .putInt(index)
                    .putInt(count)
                    .putOptionalBytes(json));
        }
    }

    public static String entryKey(String name) {
        return "model/" + name;
    }

    static String partKey(String name, String version, int index) {
        return versionKey(name, version) + "/" + index;
    }

    static String versionKey(String name, String version) {
        return "version/" + name + "/" + version;
    }

    public static List<Part> split(Model model) {
        byte[] json = model.document().toJson(false);
        if (json.length > Limits.MODEL_BYTES) {
            throw new UserError("the model " + model.name() + " is larger than the limit of "
                    + (Limits.MODEL_BYTES >> 20) + " MiB as JSON");
        }
        int count = (json.length + PART_BYTES - 1) / PART_BYTES;
        return IntStream.range(0, count)
                .mapToObj(index -> new Part(
                        model.name(),
                        model.version(),
                        index,
                        count,
                        Arrays.copyOfRange(json, index * PART_BYTES, Math.min(json.length, (index + 1) * PART_BYTES))))
                .toList();
    }

    /** A {@link ModelEntry}, {@link Part}, {@link SourceSet} or {@link TopicIdentity}, or null if Trellis did not write the record under this key. */
    public static @Nullable Object read(byte @Nullable [] keyBytes, byte @Nullable [] value) {
        StoredValue.Payload payload = StoredValue.open(value);
        if (payload == null || keyBytes == null) {
            return null;
        }
        ByteBuffer in = payload.bytes();
        String key = new String(keyBytes, UTF_8);
        try {
            if (key.equals(SourceSet.KEY)) {
                return SourceSet.read(in);
            }
            if (key.startsWith(TopicIdentity.KEY_PREFIX)) {
                TopicIdentity topic = TopicIdentity.read(in);
                return key.equals(topic.key()) ? topic : null;
            }
            if (key.startsWith("model/")) {
                ModelEntry entry = ModelEntry.read(in, payload.format());
                return key.equals(entryKey(entry.name())) ? entry : null;
            }
            Part part = new Part(
                    Packer.text(in),
                    Packer.text(in),
                    in.getInt(),
                    in.getInt(),
                    requireNonNullElse(Packer.optionalBytes(in), new byte[0]));
            return key.equals(part.key()) ? part : null;
        } catch (BufferUnderflowException e) {
            return null;
        }
    }
}
