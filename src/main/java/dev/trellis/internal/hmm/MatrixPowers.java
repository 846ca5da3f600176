package dev.trellis.internal.hmm;

import dev.trellis.internal.math.Matrices;
import dev.trellis.internal.math.Probabilities;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Any power of a transition matrix, as a product of its repeated squares. A century's gap takes some forty of them. Threads may share it. */
final class MatrixPowers {
    /** An entry below this may have lost terms to underflow. */
    private static final double LEAST_EXACT = 1e-280;

    /** The logarithms of the squares, for the rare gap that needs them. */
    private final List<double[][]> logSquares = new ArrayList<>();

    /** For each state, those that it can lead to. It is filled when first needed. */
    private final List<BitSet> reach = new ArrayList<>();

    private final double logOfLeast;

    /** The matrix to the powers 1, 2, 4 and so on, as far as they have been needed. */
    private volatile List<double[][]> squares;

    /** Takes padded rows. */
    MatrixPowers(double[][] matrix) {
        squares = List.<double[][]>of(matrix);
        logOfLeast = logOfLeast(matrix);
    }

    /** A gap's padded transitions, and a way to their logarithms, which are exact even where the entries are too small for a double. */
    record Power(double[][] rows, Supplier<double[][]> logs) {}

    /** The product that {@link #times} gives. */
    Power gap(double @Nullable [][] first, long exponent) {
        double[][] rows = times(first, exponent);
        return new Power(
                rows, () -> mayHaveUnderflowed(rows, exponent) ? logTimes(first, exponent) : Matrices.logarithms(rows));
    }

    private static double logOfLeast(double[][] matrix) {
        return Math.log(Arrays.stream(matrix)
                .flatMapToDouble(Arrays::stream)
                .filter(p -> p > 0)
                .min()
                .orElse(1));
    }

    /** A zero is no sign of underflow where the first state cannot reach the second at all. */
    private boolean mayHaveUnderflowed(double[][] rows, long exponent) {
        if (exponent * logOfLeast > Math.log(LEAST_EXACT)) {
            return false;
        }
        for (int from = 0; from < rows.length; from++) {
            for (int to = 0; to < rows.length; to++) {
                if (rows[from][to] < LEAST_EXACT && reachable(from).get(to)) {
                    return true;
                }
            }
        }
        return false;
    }

    private synchronized BitSet reachable(int from) {
        if (reach.isEmpty()) {
            double[][] matrix = square(0);
            for (double[] row : matrix) {
                reach.add(IntStream.range(0, matrix.length)
                        .filter(to -> row[to] > 0)
                        .collect(BitSet::new, BitSet::set, BitSet::or));
            }
            // Warshall's algorithm.
            IntStream.range(0, matrix.length)
                    .forEach(by -> reach.stream().filter(row -> row.get(by)).forEach(row -> row.or(reach.get(by))));
        }
        return reach.get(from);
    }

    private synchronized double[][] logSquare(int bit) {
        while (logSquares.size() <= bit) {
            int last = logSquares.size() - 1;
            double[][] plain = square(last + 1);
            logSquares.add(
                    last < 0
                            ? Matrices.logarithms(plain)
                            : Matrices.logTimes(logSquares.get(last), logSquares.get(last), plain, LEAST_EXACT));
        }
        return logSquares.get(bit);
    }

    private double[][] logTimes(double @Nullable [][] first, long exponent) {
        double[][] plain = first == null ? Matrices.identity(square(0).length) : first;
        double[][] logs = Matrices.logarithms(plain);
        for (long left = exponent; left != 0; left &= left - 1) {
            int bit = Long.numberOfTrailingZeros(left);
            plain = Matrices.times(plain, square(bit));
            logs = Matrices.logTimes(logs, logSquare(bit), plain, LEAST_EXACT);
        }
        return logs;
    }

    private double[][] square(int bit) {
        List<double[][]> known = squares;
        while (known.size() <= bit) {
            double[][] last = known.get(known.size() - 1);
            double[][] next = Matrices.times(last, last);
            // Each squaring would otherwise double the error in the rows' sums.
            Arrays.stream(next).forEach(Probabilities::normalise);
            known = Stream.concat(known.stream(), Stream.<double[][]>of(next)).toList();
            squares = known;
        }
        return known.get(bit);
    }

    /** The product of a matrix, or of the identity for null, and a power. */
    double[][] times(double @Nullable [][] first, long exponent) {
        double[][] product = first;
        for (long left = exponent; left != 0; left &= left - 1) {
            double[][] factor = square(Long.numberOfTrailingZeros(left));
            product = product == null ? factor : Matrices.times(product, factor);
        }
        return product == null ? Matrices.identity(square(0).length) : product;
    }

    /**
     * Carries the derivatives of a likelihood by some powers back to the matrix itself, by the chain rule. Each entry of the
     * result, times that of the matrix, is the expected number of such moves within the gaps.
     */
    final class Gradient {
        private final Map<Integer, double[][]> bySquare = new HashMap<>();

        private double[][] of(int bit) {
            return bySquare.computeIfAbsent(bit, unknown -> Matrices.zeros(square(0).length));
        }

        /** Takes the derivative by what {@link #times} gave, and returns that by its first factor. */
        double[][] add(double[][] derivative, double @Nullable [][] first, long exponent) {
            double[][] rest = derivative;
            for (long left = exponent; left != 0; left ^= Long.highestOneBit(left)) {
                int bit = Long.numberOfTrailingZeros(Long.highestOneBit(left));
                Matrices.addTransposedTimes(times(first, left ^ Long.highestOneBit(left)), rest, of(bit));
                rest = Matrices.times(rest, Matrices.transposed(square(bit)));
            }
            return rest;
        }

        /** The derivative by the matrix. Nothing may be added afterwards. */
        double[][] finish() {
            for (int bit = bySquare.keySet().stream().max(Integer::compare).orElse(0); bit > 0; bit--) {
                Matrices.addTransposedTimes(square(bit - 1), of(bit), of(bit - 1));
                Matrices.add(Matrices.times(of(bit), Matrices.transposed(square(bit - 1))), of(bit - 1));
            }
            return of(0);
        }
    }
}
