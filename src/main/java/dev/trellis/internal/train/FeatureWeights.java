package dev.trellis.internal.train;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Training;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.family.Evidence;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Fits the features' weights to labelled events. Real fields repeat each other, and each event repeats the last, so a model
 * that counts them all in full is far too sure. The weights minimise the log loss of the filter's beliefs on stretches that
 * the parameters were not fitted to.
 */
public final class FeatureWeights {
    private static final int FOLDS = 4;
    private static final double LEAST = 1e-4;
    private static final int ROUNDS = 3;
    private static final BaumWelch.Stop REFIT = new BaumWelch.Stop(3, 0);

    /** Bounds on the held-out events: their number, their log densities, and the multiplications of one pass over them. */
    private static final int MOST_EVENTS = 40_000;

    private static final long MOST_CELLS = 10_000_000;
    private static final long MOST_WORK = 100_000_000;

    /** The loss that a weight must save, in all and for each event, to stray by a factor of e from the others, or they from 1. */
    private static final double PENALTY = 1;

    private static final double PENALTY_AN_EVENT = 1e-4;

    private final List<Stretch> stretches = new ArrayList<>();
    private final int features;
    private final int width;
    private long events;

    /** Held-out events, with the transitions into them, their log densities as [feature][event * width + state], and the weighted sum of those. */
    private record Stretch(Hmm hmm, int[] labels, List<Transitions> arrivals, double[][] logs, double[] sum) {}

    private FeatureWeights(Hmm hmm) {
        features = hmm.features().size();
        width = Kernels.padded(hmm.size());
    }

    /** The model with fitted weights. Its features must have the weight 1. */
    public static Hmm fit(Hmm hmm, Training training, BiFunction<Training, BaumWelch.Stop, Hmm> refit) {
        FeatureWeights search = new FeatureWeights(hmm);
        long room = Math.min(
                        MOST_EVENTS,
                        Math.min(
                                MOST_CELLS / search.features / search.width,
                                (hmm.dynamics().unit() == 0 ? MOST_WORK : MOST_CELLS)
                                        / hmm.moves().work()))
                / FOLDS;
        List<ObservationSequence> pieces = pieces(training.sequences());
        for (int fold = 0; fold < FOLDS && pieces.size() >= FOLDS; fold++) {
            Hmm without = refit.apply(training.on(fold(pieces, fold, false)), REFIT);
            search.holdOut(
                    hmm.with(hmm.start(), without.dynamics(), without.features()), fold(pieces, fold, true), room);
        }
        double[] weights = search.minimise();
        return hmm.with(IntStream.range(0, weights.length)
                .mapToObj(i -> new Feature(hmm.features().get(i).density(), weights[i]))
                .toList());
    }

    /** Whole sequences if there are enough of them, and otherwise each cut into long stretches. */
    private static List<ObservationSequence> pieces(List<ObservationSequence> sequences) {
        return sequences.size() >= 2 * FOLDS
                ? sequences
                : sequences.stream()
                        .flatMap(sequence -> IntStream.range(0, FOLDS + 1)
                                .mapToObj(i -> sequence.part(cut(sequence, i), cut(sequence, i + 1))))
                        .filter(piece -> piece.length() > 0)
                        .toList();
    }

    /** There is one stretch more than there are folds, so that no fold gets the same part of every sequence. */
    private static int cut(ObservationSequence sequence, int number) {
        return (int) ((long) sequence.length() * number / (FOLDS + 1));
    }

    private static List<ObservationSequence> fold(List<ObservationSequence> pieces, int fold, boolean inside) {
        return IntStream.range(0, pieces.size())
                .filter(i -> (i % FOLDS == fold) == inside)
                .mapToObj(pieces::get)
                .toList();
    }

    private void holdOut(Hmm hmm, List<ObservationSequence> pieces, long room) {
        Workspace workspace = new Workspace(hmm);
        for (ObservationSequence piece : pieces) {
            int[] labels = piece.labels().limit(room).toArray();
            long labelled = Arrays.stream(labels)
                    .filter(label -> label != ObservationSequence.UNLABELLED)
                    .count();
            if (labelled > 0) {
                room -= labels.length;
                events += labelled;
                double[][] logs = IntStream.range(0, features)
                        .mapToObj(i -> logDensities(hmm, i, piece, labels.length))
                        .toArray(double[][]::new);
                stretches.add(new Stretch(
                        hmm,
                        labels,
                        IntStream.range(0, labels.length)
                                .mapToObj(index -> workspace.into(piece, index))
                                .toList(),
                        logs,
                        new double[labels.length * width]));
            }
        }
    }

    private double[] logDensities(Hmm hmm, int feature, ObservationSequence piece, int length) {
        Evidence evidence = hmm.evidence().get(feature);
        double[][] scratch = new double[evidence.scratchRows()][width];
        double[] one = new double[width];
        double[] logs = new double[length * width];
        for (int t = 0; t < length; t++) {
            Arrays.fill(one, 0);
            evidence.addLogDensity(piece.rows(), t * piece.width() + hmm.offset(feature), one, scratch);
            for (int state = 0; state < hmm.size(); state++) {
                // Finite, so that a weight can be taken away again.
                logs[t * width + state] = Math.max(one[state], -1e6);
            }
        }
        return logs;
    }

    /** One weight for all features, and then each feature's own, by coordinate descent on their logarithms. */
    private double[] minimise() {
        double[] weights = new double[features];
        double common = descend(1, 2, weight -> {
            IntStream.range(0, features).forEach(i -> set(weights, i, weight));
            return loss() + penalty(weight, 1);
        });
        for (int round = 0; round < ROUNDS && features > 1; round++) {
            for (int i = 0; i < features; i++) {
                int feature = i;
                descend(weights[i], round == 0 ? 2 : Math.sqrt(2), weight -> {
                    set(weights, feature, weight);
                    return loss() + penalty(weight, common);
                });
            }
        }
        return weights;
    }

    private double penalty(double weight, double usual) {
        return (PENALTY + PENALTY_AN_EVENT * events) * Math.pow(Math.log(weight / usual), 2);
    }

    /** Steps by a factor, down or else up, while the cost falls. The last call of the cost is at the result. */
    private static double descend(double start, double factor, DoubleUnaryOperator cost) {
        double best = start;
        double least = cost.applyAsDouble(start);
        for (double step : new double[] {1 / factor, factor}) {
            for (double next = best * step; next >= LEAST && next <= 1 + 1e-9; next *= step) {
                double found = cost.applyAsDouble(next);
                if (found >= least) {
                    break;
                }
                best = next;
                least = found;
            }
        }
        var unused = cost.applyAsDouble(best);
        return best;
    }

    private void set(double[] weights, int feature, double weight) {
        for (Stretch stretch : stretches) {
            Kernels.ACTIVE.addScaled(weight - weights[feature], stretch.logs[feature], stretch.sum);
        }
        weights[feature] = weight;
    }

    private double loss() {
        return stretches.stream().mapToDouble(this::loss).sum();
    }

    /** The forward algorithm on the weighted densities, with a floor that keeps one confident error finite. */
    private double loss(Stretch stretch) {
        int states = stretch.hmm.size();
        double[] predicted = Arrays.copyOf(stretch.hmm.start(), width);
        double[] logs = new double[width];
        double[] belief = new double[width];
        double loss = 0;
        for (int t = 0; t < stretch.labels.length; t++) {
            if (t > 0) {
                stretch.arrivals.get(t).forward(belief, predicted);
            }
            System.arraycopy(stretch.sum, t * width, logs, 0, states);
            Arrays.fill(logs, states, width, NEGATIVE_INFINITY);
            Kernels.ACTIVE.exponentiate(logs, Probabilities.max(logs, states), belief);
            for (int state = 0; state < states; state++) {
                belief[state] = belief[state] * predicted[state] + 1e-200;
            }
            Probabilities.normalise(belief);
            loss -= stretch.labels[t] == ObservationSequence.UNLABELLED ? 0 : Math.log(belief[stretch.labels[t]]);
        }
        return loss;
    }
}
