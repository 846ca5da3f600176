package dev.trellis.internal.bayes;

import dev.trellis.internal.codec.Packer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * An event as a classifier sees it.
 *
 * @param numbers by field; NaN where it is missing or not a number
 * @param symbols by field: a categorical field's symbol, or a text's words; empty where it is missing or a number
 */
public record Example(double[] numbers, List<List<String>> symbols) {
    /** An event of a classifier that reads numbers only. */
    public static Example of(double... numbers) {
        return new Example(numbers, List.of());
    }

    public Example without(int field) {
        double[] fewer = numbers.clone();
        fewer[field] = Double.NaN;
        List<List<String>> rest = new ArrayList<>(symbols);
        if (!rest.isEmpty()) {
            rest.set(field, List.of());
        }
        return new Example(fewer, rest);
    }

    public boolean has(int field) {
        return !Double.isNaN(numbers[field])
                || (!symbols.isEmpty() && !symbols.get(field).isEmpty());
    }

    /** The most that {@link #write} can take, which is exact for ASCII. */
    public int mostBytes() {
        int bytes = 2 * Integer.BYTES + numbers.length * Double.BYTES + symbols.size() * Integer.BYTES;
        for (List<String> field : symbols) {
            for (String symbol : field) {
                bytes += Integer.BYTES;
                for (int i = 0; i < symbol.length(); i++) {
                    bytes += symbol.charAt(i) < 0x80 ? 1 : 3;
                }
            }
        }
        return bytes;
    }

    public void write(Packer out) {
        out.putInt(numbers.length).putDoubles(numbers, numbers.length).putInt(symbols.size());
        symbols.forEach(out::putTexts);
    }

    public static Example read(ByteBuffer in) {
        double[] numbers = new double[in.getInt()];
        Packer.doubles(in, numbers, numbers.length);
        List<List<String>> symbols = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            symbols.add(Packer.texts(in));
        }
        return new Example(numbers, symbols);
    }
}
