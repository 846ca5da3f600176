package dev.trellis.internal.bayes;

import dev.trellis.classifier.Input;

/** What one input has learned, and what it makes of an event. */
public interface Likelihood {
    /** An input's likelihood, whose fields begin at this place in an example. */
    static Likelihood of(Input input, int at) {
        return switch (input.type()) {
            case CATEGORICAL, TEXT -> new SymbolLikelihood(input, at);
            case GAUSSIAN -> new GaussianLikelihood(input, at);
            case POISSON, MULTINOMIAL, BERNOULLI -> new CountLikelihood(input, at);
        };
    }

    StatisticsTable table();

    void learn(Example example, int label, double weight);

    /** Multiplies in each class's probability of the values that are present and known. */
    void score(Example example, double smoothing, ClassScores scores);
}
