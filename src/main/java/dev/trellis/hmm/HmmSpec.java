package dev.trellis.hmm;

import dev.trellis.feature.Bernoulli;
import dev.trellis.feature.Categorical;
import dev.trellis.feature.DiagonalGaussian;
import dev.trellis.feature.Feature;
import dev.trellis.feature.FullGaussian;
import dev.trellis.feature.Gaussian;
import dev.trellis.feature.Mixture;
import dev.trellis.feature.Poisson;
import dev.trellis.internal.field.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.hipparchus.linear.MatrixUtils;

/**
 * The shape of a model that is to be learned from nothing.
 *
 * @param fields symbols first, then numbers, counts and flags
 * @param correlated whether the numbers have full covariances
 * @param components how many Gaussians each state mixes
 */
public record HmmSpec(List<Field> fields, boolean correlated, int components) {
    public HmmSpec {
        fields = fields.stream().sorted(Comparator.comparing(Field::kind)).toList();
    }

    /** A model in which every state is alike and anything is possible. Its Gaussians are not mixtures yet. */
    Hmm blank(List<String> states) {
        int size = states.size();
        List<Feature> features = new ArrayList<>();
        fields.stream()
                .filter(field -> field.kind() == Field.Kind.SYMBOL)
                .forEach(field -> features.add(new Categorical(
                        field.name(),
                        field.symbols(),
                        filled(
                                size,
                                field.symbols().size(),
                                1.0 / field.symbols().size()))));
        add(
                features,
                Field.Kind.NUMBER,
                names -> !correlated
                        ? new DiagonalGaussian(names, filled(size, names.size(), 0), filled(size, names.size(), 1))
                        : new FullGaussian(
                                names,
                                filled(size, names.size(), 0),
                                Collections.nCopies(
                                                size,
                                                MatrixUtils.createRealIdentityMatrix(names.size())
                                                        .getData())
                                        .toArray(double[][][]::new)));
        add(features, Field.Kind.COUNT, names -> new Poisson(names, filled(size, names.size(), 1)));
        add(features, Field.Kind.FLAG, names -> new Bernoulli(names, filled(size, names.size(), 0.5)));
        return new Hmm(states, filled(1, size, 1.0 / size)[0], filled(size, size, 1.0 / size), features);
    }

    private void add(List<Feature> features, Field.Kind kind, Function<List<String>, Feature> feature) {
        List<String> names = fields.stream()
                .filter(field -> field.kind() == kind)
                .map(Field::name)
                .toList();
        if (!names.isEmpty()) {
            features.add(feature.apply(names));
        }
    }

    private static double[][] filled(int rows, int columns, double value) {
        double[][] table = new double[rows][columns];
        Arrays.stream(table).forEach(row -> Arrays.fill(row, value));
        return table;
    }

    /** Splits each state's Gaussian into the components, with means drawn from it. */
    Hmm mixed(Hmm hmm, RandomGenerator random) {
        return components == 1
                ? hmm
                : new Hmm(
                        hmm.states(),
                        hmm.start(),
                        hmm.transitions(),
                        hmm.features().stream()
                                .map(feature -> feature instanceof Gaussian whole
                                        ? new Mixture(
                                                filled(hmm.size(), components, 1.0 / components),
                                                Stream.generate(() -> moved(whole, random))
                                                        .limit(components)
                                                        .toList())
                                        : feature)
                                .toList());
    }

    private static Gaussian moved(Gaussian whole, RandomGenerator random) {
        double[][] means = new double[whole.means().length][whole.fields().size()];
        for (int state = 0; state < means.length; state++) {
            whole.sample(state, random, means[state], 0);
        }
        List<String> names = Field.names(whole.fields());
        return whole instanceof FullGaussian full
                ? new FullGaussian(names, means, full.covariances())
                : new DiagonalGaussian(names, means, ((DiagonalGaussian) whole).variances());
    }
}
