package dev.trellis.internal.family;

/** A family that a classifier learns by adding up each class's values, and evaluates at its smoothed estimate. */
public interface CountFamily {
    CountFamily POISSON = Poisson::score;
    CountFamily BERNOULLI = Bernoulli::score;
    CountFamily MULTINOMIAL = Multinomial::score;

    /** Multiplies a class's score by the density of one field's value, without the terms that are the same for every class. */
    void score(double value, Sums sums, int label, Scores scores);

    /**
     * What a class has learned of a field.
     *
     * @param total how many of its events had the field; for a multinomial, its sum over all the fields
     */
    record Sums(double sum, double total, int fields, double smoothing) {}

    /** Takes a factor as it is or as its logarithm, whichever the family has at hand. */
    interface Scores {
        void multiply(int label, double factor);

        void addLog(int label, double log);
    }
}
