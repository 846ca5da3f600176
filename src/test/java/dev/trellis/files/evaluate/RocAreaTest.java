package dev.trellis.files.evaluate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RocAreaTest {
    /** Few levels make many ties. The last case has more levels than there is room for. */
    @ParameterizedTest
    @CsvSource({"1, 4096, 1e-12", "10, 4096, 1e-12", "1000000, 4096, 1e-12", "1000000, 256, 1e-3"})
    void isTheShareOfAllPairsInTheRightOrder(int levels, int room, double tolerance) {
        SplittableRandom random = new SplittableRandom(1);
        double[] scores = new double[2000];
        boolean[] positive = new boolean[scores.length];
        RocArea area = new RocArea(room);
        for (int i = 0; i < scores.length; i++) {
            scores[i] = (double) random.nextInt(levels + 1) / levels;
            positive[i] = random.nextDouble() < 0.1 + 0.7 * scores[i];
            area.add(scores[i], positive[i]);
        }
        double wins = 0;
        long pairs = 0;
        for (int i = 0; i < scores.length; i++) {
            for (int j = 0; j < scores.length; j++) {
                if (positive[i] && !positive[j]) {
                    pairs++;
                    wins += (1 + Math.signum(scores[i] - scores[j])) / 2;
                }
            }
        }
        assertThat(area.area()).isCloseTo(wins / pairs, within(tolerance));
    }

    @Test
    void doesNotExistForOneClassAlone() {
        RocArea area = new RocArea(16);
        area.add(0.7, true);
        assertThat(area.area()).isNaN();
    }
}
