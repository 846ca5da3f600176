package dev.trellis.service.models;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.ModelId;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.model.Model;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which versions of one model there have been.
 *
 * @param history the releases to roll back through; the last is active, and none is if the model was deleted
 * @param seen every version that was ever published
 * @param generation how many times the model was put again after being deleted
 */
public record ModelEntry(String name, List<Release> history, List<String> seen, int generation) {
    private static final int FORMAT_WITH_GENERATION = 2;
    private static final int KEPT_RELEASES = 1000;
    private static final int KEPT_VERSIONS = 10_000;

    /**
     * A version in service.
     *
     * @param lineage the name under which its learning is kept
     * @param base the version that the learning began from
     */
    public record Release(String kind, String version, String lineage, String base) {}

    public static ModelEntry none(String name) {
        return new ModelEntry(name, List.of(), List.of(), 0);
    }

    public Optional<Release> active() {
        return history.isEmpty() ? Optional.empty() : Optional.of(history.get(history.size() - 1));
    }

    public ModelEntry with(Release release) {
        return new ModelEntry(
                name,
                last(Stream.concat(history.stream(), Stream.of(release)).toList(), KEPT_RELEASES),
                last(
                        Stream.concat(seen.stream(), Stream.of(release.version))
                                .distinct()
                                .toList(),
                        KEPT_VERSIONS),
                history.isEmpty() && !seen.isEmpty() ? generation + 1 : generation);
    }

    /** The versions that the active release needs. */
    List<ModelLog.Version> activeVersions() {
        return active().stream()
                .flatMap(release -> Stream.of(release.version, release.base))
                .distinct()
                .map(hash -> new ModelLog.Version(name, hash))
                .toList();
    }

    /** The active release, given its {@link #activeVersions}. */
    DeployedModel deploy(Map<ModelLog.Version, Model> loaded) {
        Release release = active().orElseThrow();
        return new DeployedModel(
                id(),
                requireNonNull(loaded.get(new ModelLog.Version(name, release.version))),
                release.lineage,
                requireNonNull(loaded.get(new ModelLog.Version(name, release.base))));
    }

    ModelId id() {
        return new ModelId(name, generation);
    }

    /** Whether a generation of the model is over. */
    boolean deleted(ModelId model) {
        return model.generation() < generation || (model.generation() == generation && history.isEmpty());
    }

    /** Whether a lineage is the active release's, or the one before that. */
    boolean keepsLearning(String lineage) {
        return IntStream.iterate(history.size() - 1, i -> i >= 0, i -> i - 1)
                .mapToObj(i -> history.get(i).lineage)
                .distinct()
                .limit(2)
                .anyMatch(lineage::equals);
    }

    private static <T> List<T> last(List<T> items, int count) {
        return items.subList(Math.max(0, items.size() - count), items.size());
    }

    /** With only its first so many releases. */
    public ModelEntry keeping(int releases) {
        return new ModelEntry(name, history.subList(0, releases), seen, generation);
    }

    public byte[] toBytes() {
        Packer out = new Packer().putText(name).putInt(history.size());
        history.forEach(release -> out.putText(release.kind)
                .putText(release.version)
                .putText(release.lineage)
                .putText(release.base));
        out.putTexts(seen);
        return generation == 0
                ? StoredValue.seal(out)
                : StoredValue.seal(out.putInt(generation), FORMAT_WITH_GENERATION);
    }

    static ModelEntry read(ByteBuffer in, int format) {
        String name = Packer.text(in);
        List<Release> history = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            history.add(new Release(Packer.text(in), Packer.text(in), Packer.text(in), Packer.text(in)));
        }
        return new ModelEntry(name, history, Packer.texts(in), format < FORMAT_WITH_GENERATION ? 0 : in.getInt());
    }
}
