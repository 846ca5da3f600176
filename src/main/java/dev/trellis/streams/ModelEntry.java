package dev.trellis.streams;

import dev.trellis.event.Packer;
import dev.trellis.event.Stored;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which versions of one model there have been.
 *
 * @param history the releases to roll back through; the last is active, and none is if the model was deleted
 * @param seen every version that was ever published
 */
public record ModelEntry(String name, List<Release> history, List<String> seen) {
    private static final int KEPT_RELEASES = 1000;
    private static final int KEPT_VERSIONS = 10_000;

    /**
     * A version in service.
     *
     * @param lineage the name under which its learning is kept
     * @param base the version that the learning began from
     */
    public record Release(String kind, String version, String lineage, String base) {}

    static ModelEntry none(String name) {
        return new ModelEntry(name, List.of(), List.of());
    }

    public Optional<Release> active() {
        return history.isEmpty() ? Optional.empty() : Optional.of(history.get(history.size() - 1));
    }

    ModelEntry with(Release release) {
        return new ModelEntry(
                name,
                last(Stream.concat(history.stream(), Stream.of(release)).toList(), KEPT_RELEASES),
                last(
                        Stream.concat(seen.stream(), Stream.of(release.version))
                                .distinct()
                                .toList(),
                        KEPT_VERSIONS));
    }

    private static <T> List<T> last(List<T> items, int count) {
        return items.subList(Math.max(0, items.size() - count), items.size());
    }

    /** With only its first so many releases. */
    ModelEntry keeping(int releases) {
        return new ModelEntry(name, history.subList(0, releases), seen);
    }

    byte[] toBytes() {
        Packer out = new Packer().putText(name).putInt(history.size());
        history.forEach(release -> out.putText(release.kind)
                .putText(release.version)
                .putText(release.lineage)
                .putText(release.base));
        return Stored.seal(out.putTexts(seen));
    }

    static ModelEntry read(ByteBuffer in) {
        String name = Packer.text(in);
        List<Release> history = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            history.add(new Release(Packer.text(in), Packer.text(in), Packer.text(in), Packer.text(in)));
        }
        return new ModelEntry(name, history, Packer.texts(in));
    }
}
