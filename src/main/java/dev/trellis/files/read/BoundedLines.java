package dev.trellis.files.read;

import dev.trellis.internal.Limits;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;

/** Text in which each over-long line is cut short and marked, so that a parser can refuse it and go on. */
final class BoundedLines extends Reader {
    static final String FAULT = "the row is past the limit of " + Limits.RECORD_BYTES + " characters";

    /** Unicode reserves this code point for a program's internal use. */
    private static final char MARK = '\uFFFF';

    private static final int KEPT_CHARACTERS = 16;

    private final Reader in;
    private final char[] chunk = new char[8192];
    private final StringBuilder line = new StringBuilder();
    private CharBuffer ready = CharBuffer.allocate(0);
    private boolean ended;
    private boolean anyCut;

    BoundedLines(Reader in) {
        this.in = in;
    }

    /** Whether some of the text that was read from here holds the end of a line that was cut. */
    boolean isCut(String text) {
        return anyCut && text.indexOf(MARK) >= 0;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        while (!ready.hasRemaining()) {
            if (ended) {
                return -1;
            }
            ready = CharBuffer.wrap(readLines().toCharArray());
        }
        int count = Math.min(length, ready.remaining());
        ready.get(into, offset, count);
        return count;
    }

    /** The lines that the next chunk completes. Only the first of them can be longer than a chunk. */
    private String readLines() throws IOException {
        int count = in.read(chunk);
        if (count < 0) {
            ended = true;
            return takeLine();
        }
        String text = new String(chunk, 0, count);
        int end = 1 + Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'));
        String lines = "";
        if (end > 0) {
            int first = text.lines().findFirst().orElseThrow().length();
            append(0, first);
            lines = takeLine().concat(text.substring(first, end));
        }
        append(end, count);
        return lines;
    }

    private void append(int from, int to) {
        if (line.length() <= Limits.RECORD_BYTES) {
            line.append(chunk, from, to - from);
        }
    }

    private String takeLine() {
        boolean cut = line.length() > Limits.RECORD_BYTES;
        anyCut |= cut;
        // The start still shows the file's format. A quote in it would never be closed.
        String text = cut ? line.substring(0, KEPT_CHARACTERS).replace("\"", "") + MARK : line.toString();
        line.setLength(0);
        return text;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
