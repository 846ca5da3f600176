package dev.trellis.files.read;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tab-separated text with its literal quotes escaped. Some tools quote such cells as CSV does, and others write text as it
 * is, so a line whose quotes make no sense as CSV is taken literally.
 */
final class TsvQuotes extends Reader {
    private static final String OPEN_CELL = "\"(?:[^\"]++|\"\")*+";
    private static final String CELL = "(?:" + OPEN_CELL + "\"|(?!\")[^\t]*+)";
    private static final Pattern CLOSED = Pattern.compile(CELL + "(?:\t" + CELL + ")*+");
    private static final Pattern OPEN = Pattern.compile("(?:" + CELL + "\t)*+" + OPEN_CELL);

    private final BufferedReader in;
    private @Nullable String ahead;
    private String previous = "";
    private boolean inQuote;
    private String ready = "";
    private int position;

    TsvQuotes(Reader in) {
        this.in = new BufferedReader(in);
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        if (position == ready.length()) {
            String line = ahead == null ? in.readLine() : ahead;
            ahead = null;
            if (line == null) {
                return -1;
            }
            ready = escaped(line) + "\n";
            position = 0;
        }
        int count = Math.min(length, ready.length() - position);
        ready.getChars(position, position + count, into, offset);
        position += count;
        return count;
    }

    private String escaped(String line) throws IOException {
        if (inQuote) {
            inQuote = OPEN.matcher('"' + line).matches();
            return line;
        }
        if (line.indexOf('"') < 0 || CLOSED.matcher(line).matches()) {
            previous = line.isEmpty() ? previous : line;
            return line;
        }
        inQuote = OPEN.matcher(line).matches() && !isWholeRow(line);
        return inQuote || tabs(line) == 0 ? line : literal(line);
    }

    /** A quoted cell that goes on in the next line leaves one of the two lines with fewer tabs than a row has. */
    private boolean isWholeRow(String line) throws IOException {
        ahead = in.readLine();
        long tabs = tabs(line);
        return tabs > 0 && tabs == tabs(previous) && (ahead == null || tabs == tabs(ahead));
    }

    private static long tabs(String line) {
        return line.chars().filter(c -> c == '\t').count();
    }

    private static String literal(String line) {
        return Arrays.stream(line.split("\t", -1))
                .map(cell -> CLOSED.matcher(cell).matches() ? cell : '"' + cell.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining("\t"));
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
