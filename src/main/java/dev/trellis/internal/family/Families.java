package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Node;
import java.util.List;
import java.util.stream.Stream;

/** The registry of families. */
public final class Families {
    /** Of two families that fit equally well, training takes the earlier. */
    public static final List<Family> ALL = List.of(
            Categorical.FAMILY,
            Bernoulli.FAMILY,
            Gaussian.FAMILY,
            Poisson.FAMILY,
            NegativeBinomial.FAMILY,
            GammaDensity.FAMILY,
            Student.FAMILY,
            VonMises.FAMILY,
            Mixture.FAMILY,
            Regression.FAMILY,
            Multinomial.FAMILY);

    private Families() {}

    public static List<String> names() {
        return ALL.stream().map(Family::name).toList();
    }

    public static Family named(String name) {
        return ALL.get(names().indexOf(name));
    }

    /** Reads one entry of a file's features. */
    public static Density read(Node feature, int states) {
        Family family = named(feature.get("type").oneOf(names().toArray(String[]::new)));
        feature.only(Stream.concat(Stream.of("type", "fields", "weight"), family.keys().stream())
                .toArray(String[]::new));
        return family.reader()
                .apply(new Parameters(feature, feature.get("fields").names(Limits.FIELDS), states));
    }
}
