package dev.trellis.model;

import dev.trellis.feature.Bernoulli;
import dev.trellis.feature.Categorical;
import dev.trellis.feature.DiagonalGaussian;
import dev.trellis.feature.Feature;
import dev.trellis.feature.FullGaussian;
import dev.trellis.feature.Gaussian;
import dev.trellis.feature.Mixture;
import dev.trellis.feature.Multinomial;
import dev.trellis.feature.Poisson;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.statistics.Covariance;
import dev.trellis.internal.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An HMM's features in a model file. */
final class FeatureFormat {

    private static final int MOST_COMPONENTS = 256;
    private static final int MOST_CORRELATED = 256;

    private final Node node;
    private final int states;
    private final List<String> fields;

    private FeatureFormat(Node node, int states) {
        this.node = node;
        this.states = states;
        fields = node.get("fields").names(Limits.FIELDS);
    }

    static List<Feature> readAll(Node list, int states) {
        requireDistinctFields(list);
        return list.items().stream()
                .map(node -> new FeatureFormat(node, states).read())
                .toList();
    }

    /** Refuses a list of features that is empty, too long, or reads a field twice. */
    static void requireDistinctFields(Node list) {
        Set<String> seen = new HashSet<>();
        for (Node feature : list.items()) {
            for (String field : feature.get("fields").names(Limits.FIELDS)) {
                if (!seen.add(field)) {
                    throw feature.fault("the field " + Text.quote(field)
                            + " belongs to an earlier feature too, and would count twice");
                }
            }
        }
        if (seen.isEmpty() || seen.size() > Limits.FIELDS) {
            throw list.fault("a model reads 1 to " + Limits.FIELDS + " fields, but this one reads " + seen.size());
        }
    }

    private Feature read() {
        return switch (node.get("type")
                .oneOf("categorical", "gaussian", "mixture", "poisson", "multinomial", "bernoulli")) {
            case "categorical" -> categorical();
            case "gaussian" -> gaussian(allow("means", "variances", "covariances"), UnaryOperator.identity());
            case "mixture" -> mixture();
            case "poisson" -> new Poisson(fields, table(allow("rates").get("rates"), Limits.NUMBER));
            case "bernoulli" ->
                new Bernoulli(fields, table(allow("probabilities").get("probabilities"), 1));
            default ->
                new Multinomial(
                        fields, distributions(allow("probabilities").get("probabilities"), fields.size(), "field"));
        };
    }

    private Node allow(String... keys) {
        return node.only(
                Stream.concat(Stream.of("type", "fields"), Stream.of(keys)).toArray(String[]::new));
    }

    private double[][] table(Node table, double most) {
        return table.rows(states, "state", row -> row.numbers(fields.size(), "field", 0, most));
    }

    private double[][] distributions(Node table, int count, String each) {
        return table.rows(states, "state", row -> row.distribution(count, each));
    }

    private Feature categorical() {
        allow("symbols", "probabilities");
        if (fields.size() != 1) {
            throw node.get("fields").fault("a categorical feature reads one field; give each its own feature");
        }
        Symbols symbols = new Symbols(node.get("symbols").names(Limits.SYMBOLS));
        return new Categorical(
                fields.get(0), symbols, distributions(node.get("probabilities"), symbols.size(), "symbol"));
    }

    private Feature mixture() {
        Node weights = allow("weights", "means", "variances", "covariances").get("weights");
        int count = weights.items(states, "state").get(0).items().size();
        if (count > MOST_COMPONENTS) {
            throw weights.fault("has " + count + " components; the limit is " + MOST_COMPONENTS);
        }
        return new Mixture(
                distributions(weights, count, "component"),
                IntStream.range(0, count)
                        .mapToObj(k -> gaussian(
                                node, state -> state.items(count, "component").get(k)))
                        .toList());
    }

    /** Reads a Gaussian from what {@code pick} finds in each state's entry. */
    private Gaussian gaussian(Node feature, UnaryOperator<Node> pick) {
        int size = fields.size();
        double[][] means = feature.get("means")
                .rows(states, "state", row -> pick.apply(row).numbers(size, "field", -Limits.NUMBER, Limits.NUMBER));
        if (feature.find("variances").isPresent() == feature.find("covariances").isPresent()) {
            throw feature.fault("give either variances or covariances");
        }
        if (feature.find("variances").isPresent()) {
            return new DiagonalGaussian(
                    fields,
                    means,
                    feature.get("variances")
                            .rows(
                                    states,
                                    "state",
                                    row -> pick.apply(row).numbers(size, "field", Limits.LEAST_VARIANCE, 1e130)));
        }
        if (size > MOST_CORRELATED) {
            throw feature.fault("covariances of " + size + " fields are past the limit of " + MOST_CORRELATED);
        }
        return new FullGaussian(
                fields,
                means,
                feature.get("covariances").items(states, "state").stream()
                        .map(pick)
                        .map(this::covariance)
                        .toArray(double[][][]::new));
    }

    private double[][] covariance(Node entry) {
        double[][] matrix =
                entry.rows(fields.size(), "field", row -> row.numbers(fields.size(), "field", -1e130, 1e130));
        for (int r = 0; r < matrix.length; r++) {
            for (int c = 0; c < r; c++) {
                if (Math.abs(matrix[r][c] - matrix[c][r]) > 1e-6 * Math.sqrt(Math.abs(matrix[r][r] * matrix[c][c]))) {
                    throw entry.fault("is not symmetric: [" + r + "][" + c + "] differs from [" + c + "][" + r + "]");
                }
                matrix[r][c] = (matrix[r][c] + matrix[c][r]) / 2;
                matrix[c][r] = matrix[r][c];
            }
        }
        if (!Covariance.isPositiveDefinite(matrix)) {
            throw entry.fault("is not positive definite: some field, or combination of fields, has no variance");
        }
        return matrix;
    }

    static Document write(Feature feature) {
        String type = feature instanceof Gaussian
                ? "gaussian"
                : Text.fold(feature.getClass().getSimpleName());
        Document document = new Document().with("type", type).with("fields", Field.names(feature.fields()));
        if (feature instanceof Categorical categorical) {
            return document.with("symbols", categorical.symbols().names())
                    .with("probabilities", categorical.probabilities());
        } else if (feature instanceof Gaussian gaussian) {
            return document.with("means", gaussian.means()).with(spreadKey(gaussian), spread(gaussian));
        } else if (feature instanceof Mixture mixture) {
            return document.with("weights", mixture.weights())
                    .with("means", byState(mixture, Gaussian::means))
                    .with(spreadKey(mixture.components().get(0)), byState(mixture, FeatureFormat::spread));
        } else if (feature instanceof Poisson poisson) {
            return document.with("rates", poisson.rates());
        }
        return document.with(
                "probabilities",
                feature instanceof Bernoulli flags ? flags.probabilities() : ((Multinomial) feature).probabilities());
    }

    private static String spreadKey(Gaussian gaussian) {
        return gaussian instanceof FullGaussian ? "covariances" : "variances";
    }

    private static Object[] spread(Gaussian gaussian) {
        return gaussian instanceof FullGaussian full ? full.covariances() : ((DiagonalGaussian) gaussian).variances();
    }

    private static List<List<Object>> byState(Mixture mixture, Function<Gaussian, Object[]> table) {
        return IntStream.range(0, mixture.weights().length)
                .mapToObj(state -> mixture.components().stream()
                        .map(component -> table.apply(component)[state])
                        .toList())
                .toList();
    }
}
