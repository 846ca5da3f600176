package dev.trellis.graph;

/**
 * Restores a noisy picture y by lowering the energy h sum(x) - beta sum(x x') - eta sum(x y), where x and x' are any
 * two pixels that share a side.
 */
public record Ising(double beta, double eta, double h) {
    public double energy(Bitmap restored, Bitmap noisy) {
        byte[] x = restored.pixels();
        long sum = 0;
        long neighbours = 0;
        long agreement = 0;
        for (int i = 0; i < x.length; i++) {
            sum += x[i];
            neighbours += x[i]
                    * ((i % restored.width() > 0 ? x[i - 1] : 0)
                            + (i >= restored.width() ? x[i - restored.width()] : 0));
            agreement += x[i] * noisy.pixels()[i];
        }
        return h * sum - beta * neighbours - eta * agreement;
    }

    /** A picture of the least energy, by a minimum cut. Beta must not be negative. */
    public Bitmap cut(Bitmap noisy) {
        // Without neighbours each pixel stands alone, and one sweep is exact and keeps ties as they are.
        return beta == 0 ? modes(noisy) : new GridCut(noisy, beta, pixel -> eta * pixel - h).solve();
    }

    /** Iterated conditional modes: flips pixels, row by row, until no single flip lowers the energy. */
    public Bitmap modes(Bitmap noisy) {
        int width = noisy.width();
        byte[] x = noisy.pixels().clone();
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int i = 0, column = 0; i < x.length; i++, column = column + 1 == width ? 0 : column + 1) {
                int around = (column > 0 ? x[i - 1] : 0)
                        + (column + 1 < width ? x[i + 1] : 0)
                        + (i >= width ? x[i - width] : 0)
                        + (i + width < x.length ? x[i + width] : 0);
                if (x[i] * (beta * around + eta * noisy.pixels()[i] - h) < 0) {
                    x[i] = (byte) -x[i];
                    changed = true;
                }
            }
        }
        return new Bitmap(width, noisy.height(), x);
    }
}
