package dev.trellis.files.read;

import dev.trellis.event.BadEvent;
import dev.trellis.internal.text.Text;
import dev.trellis.service.wire.TimeReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A column that holds times though no flag says so.
 *
 * @param named whether its name is a usual one for the time of an event
 * @param times the sampled times; empty if they cannot be read without a flag
 */
record TimeColumn(String name, boolean named, List<Long> times) {
    private static final Pattern NAMES = Pattern.compile(
            "(event|unix|utc|local)?(timestamp|datetime|date)(utc|gmt|local|ms|s)?|(event|unix|utc|local)time"
                    + "|last(changed|updated|reported)|(created|recorded|observed|measured)at");
    private static final Pattern DATE_LIKE = Pattern.compile(".*\\d.*[-/.:\\s].*\\d.*");
    private static final int CELLS_TRIED = 20;
    private static final double LEAST_EPOCH = 1e9;
    private static final int LONGEST = 60;

    /** Numbers are times only by the column's name; dates are by their look. */
    static Optional<TimeColumn> of(String name, Sample sample, TimeReader.Settings settings) {
        boolean named =
                NAMES.matcher(Headers.loose(name).replaceAll("[@().]", "")).matches();
        List<String> first = sample.cells(name).limit(CELLS_TRIED).toList();
        if (first.isEmpty() || !(named || areDates(first, settings))) {
            return Optional.empty();
        }
        return Optional.of(
                new TimeColumn(name, named, readAll(sample.cells(name).toList(), settings)));
    }

    private static boolean areDates(List<String> cells, TimeReader.Settings settings) {
        List<String> likely = cells.stream()
                .filter(cell ->
                        cell.length() <= LONGEST && DATE_LIKE.matcher(cell).matches() && !Quantity.isNumeric(cell))
                .toList();
        try {
            return 2 * likely.size() > cells.size()
                    && 2 * read(likely, settings).size() > cells.size();
        } catch (TimeReader.Ambiguous e) {
            return true;
        }
    }

    private static List<Long> readAll(List<String> cells, TimeReader.Settings settings) {
        // Smaller numbers, such as 20240301 or a spreadsheet's day numbers, are not counted from 1970.
        if (settings.format() == null && cells.stream().anyMatch(cell -> Text.number(cell) < LEAST_EPOCH)) {
            return List.of();
        }
        try {
            List<Long> times = read(cells, settings);
            // A few mistyped times are faults of their rows. More of them mean that the format is another.
            return times.size() >= 0.95 * cells.size() ? times : List.of();
        } catch (TimeReader.Ambiguous e) {
            return List.of();
        }
    }

    private static List<Long> read(List<String> cells, TimeReader.Settings settings) {
        TimeReader reader = new TimeReader(settings);
        List<Long> times = new ArrayList<>();
        for (String cell : cells) {
            try {
                times.add(reader.read(cell));
            } catch (BadEvent e) {
                // The callers judge by how many could be read.
            }
        }
        return times;
    }

    /** Whether it is the time of the events. Unordered dates under another name may be birthdays or due dates. */
    boolean isObvious() {
        return !times.isEmpty() && (named || isInOrder() || steps(1) == 0);
    }

    boolean isInOrder() {
        return steps(-1) == 0;
    }

    /** Whether the rows mostly run from newest to oldest. */
    boolean runsBackwards() {
        return steps(-1) > steps(1);
    }

    private long steps(int direction) {
        return IntStream.range(1, times.size())
                .filter(i -> Long.signum(times.get(i) - times.get(i - 1)) == direction)
                .count();
    }
}
