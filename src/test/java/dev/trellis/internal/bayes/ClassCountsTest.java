package dev.trellis.internal.bayes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassCountsTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 16, 17, 1000})
    void holdsWhatADenseTableWouldWhileRowsFillAndClassesCome(int classes) {
        Random random = new Random(classes);
        ClassCounts counts = new ClassCounts();
        double[][] dense = new double[300][classes];
        for (int i = 0; i < 20_000; i++) {
            int row = (int) (Math.pow(random.nextDouble(), 4) * dense.length);
            int column = random.nextInt(1 + i * classes / 20_000);
            double weight = random.nextInt(4) - 1;
            counts.add(row, column, weight);
            dense[row][column] += weight;
        }
        counts.scale(0.5);
        for (int row = 0; row < dense.length; row++) {
            int same = row;
            assertThat(IntStream.range(0, classes)
                            .mapToDouble(column -> 2 * counts.get(same, column))
                            .toArray())
                    .isEqualTo(dense[row]);
        }
        assertThat(2 * counts.values().sum())
                .isEqualTo(Arrays.stream(dense).flatMapToDouble(Arrays::stream).sum());
    }
}
