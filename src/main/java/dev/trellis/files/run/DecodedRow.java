package dev.trellis.files.run;

/**
 * An event whose state is final. States are indexes.
 *
 * @param smoothed empty unless it was asked for
 * @param kept the numbers that the listener gave for its belief
 */
public record DecodedRow(
        String key,
        long index,
        long time,
        int decoded,
        boolean exact,
        int filtered,
        double probability,
        double logLikelihood,
        double surprise,
        int label,
        double[] smoothed,
        double[] kept) {
    public static final int NO_LABEL = -2;
}
