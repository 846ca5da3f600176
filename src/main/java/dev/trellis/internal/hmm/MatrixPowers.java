package dev.trellis.internal.hmm;

import dev.trellis.internal.math.Matrices;
import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Any power of a transition matrix, as a product of its repeated squares. A century's gap takes some forty of them. Threads may share it. */
final class MatrixPowers {
    /** The matrix to the powers 1, 2, 4 and so on, as far as they have been needed. */
    private volatile List<double[][]> squares;

    /** Takes padded rows. */
    MatrixPowers(double[][] matrix) {
        squares = List.<double[][]>of(matrix);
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
