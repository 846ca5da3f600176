package dev.trellis.files.read;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reports the rows of a file that could not be used, and counts them. The first row with each kind of fault is reported
 * at once. The others wait for {@link #flush}, which names them if they are few and otherwise counts them.
 */
public final class Refusals {
    private static final int LISTED_ROWS = 10;
    private static final int MOST_KINDS = 100;
    private static final String OTHER_KINDS = "";

    /** What differs between rows with the same fault: values and numbers, but not the field's name. */
    private static final Pattern PARTICULARS = Pattern.compile("(^field \"[^\"]*\")|\".*\"|'.*'|\\d+");

    private final PrintWriter err;
    private final Map<String, Repeats> kinds = new LinkedHashMap<>();
    private long count;

    private record Refusal(String file, long line, String cause) {
        String message() {
            return file + ", line " + line + ": " + cause;
        }
    }

    public Refusals(PrintWriter err) {
        this.err = err;
    }

    public void add(String file, long line, String cause) {
        count++;
        Refusal refusal = new Refusal(file, line, cause);
        String kind = PARTICULARS.matcher(cause).replaceAll("$1");
        Repeats repeats = kinds.get(kind);
        if (repeats != null) {
            repeats.add(refusal);
        } else if (kinds.size() < MOST_KINDS) {
            err.println(refusal.message());
            kinds.put(kind, new Repeats("the same fault as line " + line));
        } else {
            kinds.computeIfAbsent(OTHER_KINDS, key -> new Repeats("other faults"))
                    .add(refusal);
        }
    }

    /** Reports the rows that have waited. */
    public void flush() {
        kinds.values().forEach(Repeats::flush);
    }

    void note(String file, String text) {
        err.println(file + ": " + text);
    }

    public long count() {
        return count;
    }

    private final class Repeats {
        private final String fault;
        private final List<Refusal> first = new ArrayList<>();
        private long rows;
        private long lastLine;

        Repeats(String fault) {
            this.fault = fault;
        }

        void add(Refusal refusal) {
            rows++;
            lastLine = refusal.line;
            if (first.size() < LISTED_ROWS) {
                first.add(refusal);
            }
        }

        void flush() {
            if (rows <= LISTED_ROWS) {
                first.forEach(refusal -> err.println(refusal.message()));
            } else {
                String lines = first.stream()
                        .map(refusal -> Long.toString(refusal.line))
                        .collect(Collectors.joining(", "));
                note(
                        first.get(0).file,
                        rows + " more rows have " + fault + " (lines " + lines + ", ... " + lastLine + ")");
            }
            first.clear();
            rows = 0;
        }
    }
}
