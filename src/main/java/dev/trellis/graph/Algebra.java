package dev.trellis.graph;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;

/** The sums and products that messages are passed with. A map gives each cell of a table its cell in a smaller one. */
enum Algebra {
    /** Plain probabilities: fast, but they can underflow. */
    PLAIN(0) {
        @Override
        void absorb(double[] table, int[] map, double[] message) {
            for (int cell = 0; cell < table.length; cell++) {
                table[cell] *= message[map[cell]];
            }
        }

        @Override
        void project(double[] table, int[] map, double[] message) {
            Arrays.fill(message, 0);
            for (int cell = 0; cell < table.length; cell++) {
                message[map[cell]] += table[cell];
            }
        }

        @Override
        double normalise(double[] message) {
            return Math.log(Probabilities.normalise(message));
        }

        @Override
        double divide(double dividend, double divisor) {
            return divisor == 0 ? 0 : dividend / divisor;
        }
    },
    /** Logarithms, summed over what is projected away. */
    LOGS(NEGATIVE_INFINITY) {
        @Override
        void project(double[] table, int[] map, double[] message) {
            super.project(table, map, message);
            double[] sums = new double[message.length];
            for (int cell = 0; cell < table.length; cell++) {
                sums[map[cell]] +=
                        table[cell] == NEGATIVE_INFINITY ? 0 : Probabilities.exp(table[cell] - message[map[cell]]);
            }
            Arrays.setAll(message, cell -> message[cell] + Math.log(sums[cell]));
        }
    },
    /** Logarithms, maximised over what is projected away. */
    BEST(NEGATIVE_INFINITY);

    final double zero;

    Algebra(double zero) {
        this.zero = zero;
    }

    void absorb(double[] table, int[] map, double[] message) {
        for (int cell = 0; cell < table.length; cell++) {
            table[cell] += message[map[cell]];
        }
    }

    void project(double[] table, int[] map, double[] message) {
        Arrays.fill(message, NEGATIVE_INFINITY);
        for (int cell = 0; cell < table.length; cell++) {
            message[map[cell]] = Math.max(message[map[cell]], table[cell]);
        }
    }

    /** Makes a message sum to 1, unless it is all zero, and returns the logarithm of what it summed to. */
    double normalise(double[] message) {
        double total = Probabilities.logSum(message, message.length);
        Arrays.setAll(message, cell -> divide(message[cell], total));
        return total;
    }

    double divide(double dividend, double divisor) {
        return divisor == NEGATIVE_INFINITY ? divisor : dividend - divisor;
    }
}
