package dev.trellis.internal.hmm;

import static dev.trellis.internal.math.Probabilities.cost;
import static java.lang.Double.NEGATIVE_INFINITY;

/**
 * A matrix of two to four states, in straight scalar code. At this size a step is one chain of dependent operations, and
 * a vector's way to memory and back would take longer than its arithmetic. Choices are made with masks, because their
 * branches would be taken at random.
 */
final class SmallTransitions extends DenseTransitions {
    static final int MOST_STATES = 4;

    // Four cells for each target. The probabilities are in the order of the states, and the logarithms in that of the
    // contenders: the target itself, which wins a tie, and then the others.
    private final double[] arrivals = new double[MOST_STATES * MOST_STATES];
    private final int[] contenders = new int[MOST_STATES * MOST_STATES];
    private final double[] logArrivals = new double[MOST_STATES * MOST_STATES];

    SmallTransitions(double[][] matrix, boolean mixing) {
        super(matrix, mixing);
        for (int target = 0; target < size; target++) {
            for (int source = 0, next = 1; source < size; source++) {
                int cell = target * MOST_STATES + (source == target ? 0 : next++);
                arrivals[target * MOST_STATES + source] = matrix[source][target];
                contenders[cell] = source;
                logArrivals[cell] = Math.log(matrix[source][target]);
            }
        }
    }

    @Override
    public void forward(double[] weights, double[] out) {
        out[0] = arriving(weights, 0);
        out[1] = arriving(weights, 1);
        if (size > 2) {
            out[2] = arriving(weights, 2);
            out[3] = arriving(weights, 3);
        }
    }

    private double arriving(double[] weights, int target) {
        int at = target * MOST_STATES;
        double sum = weights[0] * arrivals[at] + weights[1] * arrivals[at + 1];
        return size > 2 ? sum + (weights[2] * arrivals[at + 2] + weights[3] * arrivals[at + 3]) : sum;
    }

    @Override
    public int advance(double[] scores, int leader, double[] logs, ViterbiScratch scratch) {
        double top = scores[leader];
        double[] from = scratch.from();
        double a = best(scores, 0, from) - top + logs[0];
        double b = best(scores, 1, from) - top + logs[1];
        double c = size > 2 ? best(scores, 2, from) - top + logs[2] : NEGATIVE_INFINITY;
        double d = size > 3 ? best(scores, 3, from) - top + logs[3] : NEGATIVE_INFINITY;
        scores[0] = a;
        scores[1] = b;
        long second = less(cost(b), cost(a));
        if (size == 2) {
            return (int) -second;
        }
        scores[2] = c;
        scores[3] = d;
        long fourth = less(cost(d), cost(c));
        long late = less(pick(fourth, cost(d), cost(c)), pick(second, cost(b), cost(a)));
        return (int) pick(late, 2 - fourth, -second);
    }

    private double best(double[] scores, int target, double[] from) {
        int at = target * MOST_STATES;
        long stay = cost(scores[target] + logArrivals[at]);
        long first = costOfMove(scores, at + 1);
        long wins = less(first, stay);
        long least = pick(wins, first, stay);
        long winner = pick(wins, contenders[at + 1], target);
        if (size > 2) {
            long second = costOfMove(scores, at + 2);
            long third = size > 3 ? costOfMove(scores, at + 3) : second;
            long thirdWins = less(third, second);
            long rival = pick(thirdWins, third, second);
            wins = less(rival, least);
            least = pick(wins, rival, least);
            winner = pick(wins, pick(thirdWins, contenders[at + 3], contenders[at + 2]), winner);
        }
        from[target] = (int) winner;
        return -Double.longBitsToDouble(least);
    }

    private long costOfMove(double[] scores, int cell) {
        return cost(scores[contenders[cell]] + logArrivals[cell]);
    }

    /** All ones if the first is less, and otherwise zero. */
    private static long less(long one, long other) {
        return (one - other) >> 63;
    }

    private static long pick(long mask, long yes, long no) {
        return no ^ ((no ^ yes) & mask);
    }
}
