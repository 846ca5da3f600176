package dev.trellis.files.read;

import dev.trellis.event.UserError;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of the columns that neither a model nor a flag names. Without a model they are the fields, but for times.
 * With one they go unread, but for the time of a model that uses it. For any other, a guessed time could only refuse rows.
 */
final class ColumnChoice {
    private final Sample sample;
    private final List<String> notes = new ArrayList<>();
    private final List<Field> fields;
    private FileOptions options;

    /** The header is null if each row brings its own names. */
    ColumnChoice(Sample sample, @Nullable Columns header, FileOptions options, EventFile.Needs needs) {
        this.sample = sample;
        this.options = options;
        List<Field> given = needs.fields();
        fields = given == null ? chooseFields(needs.sequences()) : given;
        if (given != null && needs.times()) {
            seekTime(new Headers(options, given));
        }
        if (given != null && header != null) {
            noteUnread(header, new Headers(this.options, given), needs);
        }
    }

    List<Field> fields() {
        return fields;
    }

    /** The user's options, with the time column if one was chosen. */
    FileOptions options() {
        return options;
    }

    List<String> notes() {
        return notes;
    }

    private List<Field> chooseFields(boolean sequences) {
        Columns all = sample.columns();
        if (!all.names().isEmpty() && CsvLayout.isNumbers(all.names())) {
            throw new UserError("the first row holds numbers, but it must name the columns");
        }
        Headers headers = new Headers(options, List.of());
        Headers.Positions positions = headers.find(all);
        headers.requireKnown(options.missing(), all.names());
        List<String> columns = others(all, headers, column -> positions.isSpecial(all.indexOf(column)));
        List<TimeColumn> times = timeColumns(columns);
        chooseTime(times, positions.time() >= 0);
        times.forEach(time -> columns.remove(time.name()));
        if (sequences && !positions.hasKey()) {
            noteLikelyKey(columns);
        }
        return columns.stream().map(sample::field).toList();
    }

    private void seekTime(Headers headers) {
        Columns all = sample.columns();
        if (headers.find(all).time() < 0 && !options.columns().containsKey("time")) {
            timeColumns(others(all, headers, headers.wanted())).stream()
                    .filter(TimeColumn::isObvious)
                    .findFirst()
                    .ifPresentOrElse(
                            this::take,
                            () -> notes.add(
                                    "the model uses time, but no column gives it, so it sees no gaps and derives nothing from time; name one with --time-column"));
        }
    }

    private void take(TimeColumn time) {
        options = options.withTimeColumn(time.name().strip());
        notes.add("the column " + Text.quote(time.name()) + " is taken as the time");
    }

    private static List<String> others(Columns all, Headers headers, Predicate<String> taken) {
        List<String> columns = new ArrayList<>(all.names());
        columns.removeIf(taken.or(Headers::isUnnamed).or(headers::isLeftOut));
        return columns;
    }

    /** Those with a time's usual name come first. An empty --time-column says that there are none. */
    private List<TimeColumn> timeColumns(List<String> columns) {
        return "".equals(options.columns().get("time"))
                ? List.of()
                : columns.stream()
                        .flatMap(column -> TimeColumn.of(column, sample, options.times()).stream())
                        .sorted(Comparator.comparing(time -> !time.named()))
                        .toList();
    }

    private void chooseTime(List<TimeColumn> times, boolean timed) {
        boolean settled = timed || options.columns().containsKey("time");
        Optional<TimeColumn> chosen =
                times.stream().filter(time -> !settled && time.isObvious()).findFirst();
        chosen.ifPresent(this::take);
        for (TimeColumn time : times) {
            if (!chosen.equals(Optional.of(time))) {
                notes.add("the column " + Text.quote(time.name()) + " holds times, and is left out"
                        + (settled || chosen.isPresent() ? "" : "; to order the rows by it, give " + timeFlags(time)));
            }
        }
    }

    private static String timeFlags(TimeColumn time) {
        return flag("--time-column", time.name())
                + (time.times().isEmpty() ? " and --time-format" : time.isInOrder() ? "" : " --sort");
    }

    private static String flag(String flag, String column) {
        return flag + " " + (column.matches("[\\p{L}\\p{N}_.@-]+") ? column : Text.quote(column));
    }

    private void noteLikelyKey(List<String> columns) {
        columns.stream()
                .filter(column -> KeyColumn.isLikely(column, sample))
                .findFirst()
                .ifPresent(column -> notes.add("the column " + Text.quote(column)
                        + " looks like a key; to make each of its values a sequence, give "
                        + flag("--key-column", column)));
    }

    /** Says which columns go unread, where one of them may well be the key, the time or a misspelt variable. */
    private void noteUnread(Columns header, Headers headers, EventFile.Needs needs) {
        List<String> unread = others(header, headers, headers.wanted());
        Headers.Positions positions = headers.find(header);
        boolean keyless = needs.sequences() && !positions.hasKey();
        if (!unread.isEmpty() && (keyless || !needs.everyField())) {
            notes.add("these columns are not read: " + Text.list(unread)
                    + (keyless ? ". The file is one sequence, unless --key-column names one of them" : ""));
        }
        if (needs.sequences() && positions.time() < 0) {
            timeColumns(unread).stream()
                    .filter(TimeColumn::isObvious)
                    .findFirst()
                    .ifPresent(time -> notes.add("the rows are taken in the file's order"
                            + (time.runsBackwards() ? ", which is newest first" : "") + "; to go by the column "
                            + Text.quote(time.name()) + ", give " + timeFlags(time)));
        }
    }
}
