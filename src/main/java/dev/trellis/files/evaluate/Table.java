package dev.trellis.files.evaluate;

import java.util.List;
import java.util.Locale;

/** Figures as text, for the terminal and the report alike. The first row and the first column are headers. */
public record Table(String title, List<List<String>> rows) {
    /** Stands for a figure that does not exist. */
    static final String NONE = "-";

    static String decimal(double value, int places) {
        return Double.isNaN(value) ? NONE : String.format(Locale.ROOT, "%." + places + "f", value + 0.0);
    }

    static String decimal(double value) {
        return decimal(value, 4);
    }
}
