package dev.trellis.internal.bayes;

import dev.trellis.internal.codec.Packer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Some rows of one learned table, by name, so that they can be added to any other classifier of the same design.
 *
 * @param asOf the time to which the weights have been faded, if they fade
 * @param measures the names of a cell's numbers; the first is its weight
 * @param numbers as [measure][class][symbol]
 */
public record StatisticsPage(
        String title,
        long asOf,
        List<String> classes,
        List<String> symbols,
        List<String> measures,
        double[][][] numbers) {
    /** Whether it holds means, which cannot be taken out of a sum again. */
    public boolean hasMoments() {
        return measures.size() > 1;
    }

    /** The title is left out, because the shard's number says which table it is. */
    public void write(Packer out) {
        out.putLong(asOf).putTexts(classes).putTexts(symbols).putTexts(measures);
        Arrays.stream(numbers).flatMap(Arrays::stream).forEach(row -> out.putDoubles(row, row.length));
    }

    static StatisticsPage read(String title, ByteBuffer in) {
        long asOf = in.getLong();
        List<String> classes = Packer.texts(in);
        List<String> symbols = Packer.texts(in);
        List<String> measures = Packer.texts(in);
        double[][][] numbers = new double[measures.size()][classes.size()][symbols.size()];
        Arrays.stream(numbers).flatMap(Arrays::stream).forEach(row -> Packer.doubles(in, row, row.length));
        return new StatisticsPage(title, asOf, classes, symbols, measures, numbers);
    }
}
