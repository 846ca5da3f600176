package dev.trellis.hmm.train;

import dev.trellis.hmm.Hmm;
import java.util.List;
import java.util.Map;

/**
 * A trained model, and how it came about.
 *
 * @param logLikelihood that of the data when the fit ended, before the start, the weights and the digits were settled
 * @param columns for each column of the data, what it was taken for and why; empty with a start model
 * @param candidates each number of states that was tried; empty with a start model
 * @param shares each state's share of the events
 * @param notes what the user should know, such as a fit that was cut short
 */
public record TrainedHmm(
        Hmm hmm,
        double logLikelihood,
        int iterations,
        Map<String, String> columns,
        List<Candidate> candidates,
        double[] shares,
        List<String> notes) {
    /** How well one number of states did, on a sample of the events. The lowest BIC is the best. */
    public record Candidate(int states, double logLikelihood, long parameters, double bic) {}
}
