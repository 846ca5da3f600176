package dev.trellis.hmm;

import dev.trellis.feature.Feature;
import dev.trellis.internal.family.Gaussian;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The shape of a model that is to be learned from nothing.
 *
 * @param features each with one state, which is a first guess at the distribution of all the data; in the order of a row
 * @param components how many Gaussians each state mixes, in place of each Gaussian feature
 * @param leftToRight whether a sequence can only stay or move on to a later state
 * @param outliers the share of readings that may be wild
 */
public record HmmSpec(List<Feature> features, int components, boolean leftToRight, double outliers) {
    /** The model in which every state has the first guess and every allowed move is as likely. It has no mixtures yet. */
    Hmm pooled(List<String> states) {
        int size = states.size();
        double[][] transitions = new double[size][size];
        for (int from = 0; from < size; from++) {
            int first = leftToRight ? from : 0;
            Arrays.fill(transitions[from], first, size, 1.0 / (size - first));
        }
        return new Hmm(
                states,
                transitions[0],
                transitions,
                features.stream().map(feature -> feature.select(new int[size])).toList(),
                outliers);
    }

    /** Splits each state's Gaussians into the components. */
    Hmm mixed(Hmm hmm, RandomGenerator random) {
        return components == 1
                ? hmm
                : hmm.with(hmm.features().stream()
                        .map(feature -> feature.density() instanceof Gaussian whole
                                ? new Feature(whole.split(components, random), feature.weight())
                                : feature)
                        .toList());
    }
}
