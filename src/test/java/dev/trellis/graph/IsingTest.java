package dev.trellis.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Reason;
import dev.trellis.files.Images;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.Sim;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jgrapht.Graphs;
import org.jgrapht.alg.flow.PushRelabelMFImpl;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleWeightedGraph;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class IsingTest {
    private static Bitmap picture(int width, int height, IntPredicate black) {
        byte[] pixels = new byte[width * height];
        IntStream.range(0, pixels.length).forEach(i -> pixels[i] = (byte) (black.test(i) ? 1 : -1));
        return new Bitmap(width, height, pixels);
    }

    @ParameterizedTest
    @MethodSource("dev.trellis.graph.InferenceTest#seeds")
    void theCutReachesTheLeastEnergyOfAllPictures(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        int width = new int[] {1, 2, 3, 4, 12}[seed % 5];
        Bitmap noisy = picture(width, 12 / width, i -> random.nextBoolean());
        Ising ising = new Ising(random.nextDouble(2), random.nextDouble(3), random.nextDouble(-1, 1));
        double least = IntStream.range(0, 1 << 12)
                .mapToDouble(code -> ising.energy(picture(width, 12 / width, i -> (code >> i & 1) == 1), noisy))
                .min()
                .orElseThrow();
        assertThat(ising.energy(ising.cut(noisy), noisy)).isCloseTo(least, within(1e-9));
        assertThat(ising.energy(ising.modes(noisy), noisy)).isBetween(least - 1e-9, ising.energy(noisy, noisy));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 9})
    void onALargerPictureItAgreesWithALibrarysMaximumFlow(int beta) {
        RandomGenerator random = new SplittableRandom(beta);
        int side = 40;
        Bitmap noisy = picture(side, side, i -> random.nextInt(100) < (i % side < side / 2 ? 35 : 65));
        SimpleWeightedGraph<Integer, DefaultWeightedEdge> graph = new SimpleWeightedGraph<>(DefaultWeightedEdge.class);
        for (int i = 0; i < side * side; i++) {
            Graphs.addEdgeWithVertices(graph, i, noisy.pixels()[i] > 0 ? -1 : -2, 3);
            for (int other : new int[] {i % side > 0 ? i - 1 : -1, i - side}) {
                if (other >= 0) {
                    Graphs.addEdgeWithVertices(graph, i, other, beta);
                }
            }
        }
        Ising ising = new Ising(beta, 3, 0);
        double nothingCut = -beta * 2.0 * side * (side - 1) - 3.0 * side * side;
        assertThat(ising.energy(ising.cut(noisy), noisy))
                .isCloseTo(nothingCut + 2 * new PushRelabelMFImpl<>(graph).getMaximumFlowValue(-1, -2), within(1e-6));
    }

    @Test
    void withoutNeighboursOrBiasNothingChanges() {
        Bitmap noisy = picture(9, 7, i -> i * i % 3 == 0);
        assertThat(new Ising(0, 2.1, 0).cut(noisy).pixels()).isEqualTo(noisy.pixels());
        assertThat(new Ising(0, 0, 0).cut(noisy).pixels()).isEqualTo(noisy.pixels());
    }

    @Test
    void aFrameOnTheTopicIsRestored() {
        Sim sim = new Sim(1, ModelFiles.parse("{name: f, kind: ising}"))
                .send("k", "{'values': {'width': 3, 'height': 3, 'pixels': [[1, 1, 1], [1, -1, 1], [1, 1, 1]]}}")
                .send("k", "{'values': {'width': 3, 'height': 3, 'pixels': '1101'}}");
        assertThat(sim.last(Result.Inference.class).frame())
                .extracting(Result.Frame::observed, Result.Frame::pixels)
                .containsExactly("111101111", "111111111");
        assertThat(sim.reasons()).containsExactly(Reason.BAD_VALUE);
    }

    @Test
    void picturesSurviveBothFormats() throws IOException {
        Bitmap picture = picture(11, 3, i -> i % 4 == 0);
        for (byte[] file : List.of(
                Images.toPbm(picture),
                Images.toPng(picture),
                "P1\r\n# a comment\n11 3\n100010001000 100010001000\n1 0 0 0 1 0 0 0 1".getBytes(UTF_8))) {
            assertThat(Images.read(new ByteArrayInputStream(file), "picture").pixels())
                    .isEqualTo(picture.pixels());
        }
    }
}
