package dev.trellis.event;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A number for each of some names: probabilities, as a rule. */
public record Distribution(List<String> names, double[] values) {
    /** Among so few, comparing every two costs less than the mispredicted branches of a sort. */
    private static final int FEW = 16;

    /** The most probable few, best first. The earlier name wins a tie. */
    public static Distribution top(List<String> names, double[] probabilities, int count) {
        int size = Math.min(count, names.size());
        String[] chosen = new String[size];
        double[] values = new double[size];
        if (size > 0 && names.size() <= FEW) {
            for (int i = 0; i < names.size(); i++) {
                int rank = rank(probabilities, names.size(), i);
                if (rank < size) {
                    chosen[rank] = names.get(i);
                    values[rank] = probabilities[i];
                }
            }
            return new Distribution(Arrays.asList(chosen), values);
        }
        for (int i = 0, filled = 0; size > 0 && i < names.size(); i++) {
            double value = probabilities[i];
            if (filled < size || value > values[size - 1]) {
                int at = filled < size ? filled++ : size - 1;
                for (; at > 0 && values[at - 1] < value; at--) {
                    values[at] = values[at - 1];
                    chosen[at] = chosen[at - 1];
                }
                values[at] = value;
                chosen[at] = names.get(i);
            }
        }
        return new Distribution(Arrays.asList(chosen), values);
    }

    /** How many come before one. Probabilities are in the order of their bits, so this needs no branch. */
    private static int rank(double[] probabilities, int count, int index) {
        long own = Double.doubleToRawLongBits(probabilities[index]);
        long before = 0;
        for (int other = 0; other < count; other++) {
            before += (own - Double.doubleToRawLongBits(probabilities[other]) + ((other - index) >> 31)) >>> 63;
        }
        return (int) before;
    }

    /** The value for a name, or 0 if it is not listed. */
    public double of(String name) {
        int at = names.indexOf(name);
        return at < 0 ? 0 : values[at];
    }

    public Map<String, Double> toMap() {
        Map<String, Double> map = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            map.put(names.get(i), values[i]);
        }
        return map;
    }
}
