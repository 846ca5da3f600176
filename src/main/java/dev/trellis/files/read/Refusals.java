package dev.trellis.files.read;

import java.io.PrintWriter;

/** Reports the rows of a file that could not be used, and counts them. */
public final class Refusals {
    private final PrintWriter err;
    private long count;

    public Refusals(PrintWriter err) {
        this.err = err;
    }

    public void add(String file, long line, String cause) {
        count++;
        err.println(file + ", line " + line + ": " + cause);
    }

    void note(String file, String text) {
        err.println(file + ": " + text);
    }

    public long count() {
        return count;
    }
}
