package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import java.util.Arrays;
import java.util.List;

/** The online algorithms, run over a whole sequence. */
final class Batch {
    /** The decided path is taken after so many events, so that it never piles up in the decoder. */
    private static final int STRETCH = 1 << 16;

    private Batch() {}

    static double logLikelihood(Hmm hmm, ObservationSequence sequence) {
        Filter filter = hmm.filter();
        for (int index = 0; index < sequence.length(); index++) {
            if (!step(filter, sequence, index)) {
                return NEGATIVE_INFINITY;
            }
        }
        return filter.logLikelihood();
    }

    private static boolean step(Filter filter, ObservationSequence sequence, int index) {
        return filter.step(filter.workspace.into(sequence, index), sequence.rows(), index * sequence.width(), index);
    }

    static int[] viterbi(Hmm hmm, ObservationSequence sequence) {
        Decoder decoder = hmm.decoder();
        int[] path = new int[sequence.length()];
        for (int index = 0; index < path.length; index++) {
            if (!step(decoder, sequence, index)) {
                throw impossible(index);
            }
            if (index % STRETCH == 0) {
                fill(path, decoder.decidedLazily());
            }
        }
        fill(path, decoder.finish());
        return path;
    }

    private static void fill(int[] path, List<Segment> segments) {
        segments.forEach(segment -> Arrays.fill(path, (int) segment.from(), (int) segment.to() + 1, segment.state()));
    }

    static double[][] smooth(Hmm hmm, ObservationSequence sequence) {
        Smoother smoother = new Smoother(hmm);
        double[][] smoothed = new double[sequence.length()][];
        if (smoother.smooth(
                        sequence, (index, probabilities) -> smoothed[index] = Arrays.copyOf(probabilities, hmm.size()))
                == NEGATIVE_INFINITY) {
            throw impossible(smoother.impossibleAt());
        }
        return smoothed;
    }

    private static BadEvent impossible(int index) {
        return new BadEvent(
                Reason.IMPOSSIBLE, "event " + index + " is impossible in every state that the sequence can be in");
    }
}
