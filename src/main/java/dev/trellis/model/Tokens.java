package dev.trellis.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The words and signs of a BIF or UAI file, with their lines. */
final class Tokens {
    private static final String SIGNS = "{}()[];|";

    private final String file;
    private final String text;
    private int at;
    private int line = 1;
    private @Nullable Token ahead;

    /** A word, a quoted name or a sign. At the end of the file it is a sign with no text. */
    record Token(String text, boolean sign, String file, int line) implements NetworkBuilder.Where {
        public boolean is(String expected) {
            return text.equalsIgnoreCase(expected) && sign == SIGNS.contains(expected);
        }

        @Override
        public UserError fault(String cause) {
            return new UserError(file + ", line " + line + ": " + cause);
        }

        public UserError unexpected(String expected) {
            return fault("expected " + expected + ", but found " + (is("") ? "the end of the file" : Text.quote(text)));
        }

        /** A number from 0 up. */
        public double weight(String table) {
            double value = sign ? Double.NaN : Text.number(text);
            if (!(value >= 0 && value <= 1e300)) {
                throw unexpected("a number from 0 up in " + table);
            }
            return value + 0;
        }

        public int whole(String what) {
            if (!text.matches("\\d{1,9}")) {
                throw unexpected(what);
            }
            return Integer.parseInt(text);
        }
    }

    Tokens(InputStream in, String file) throws IOException {
        this.file = file;
        byte[] bytes = in.readNBytes(Limits.MODEL_BYTES + 1);
        if (bytes.length > Limits.MODEL_BYTES) {
            throw new UserError(file + ": larger than the limit of " + (Limits.MODEL_BYTES >> 20) + " MiB for a model");
        }
        text = new String(bytes, UTF_8);
    }

    Token peek() {
        if (ahead == null) {
            ahead = read();
        }
        return ahead;
    }

    Token next() {
        Token token = peek();
        ahead = null;
        return token;
    }

    /** Takes the next token if it is this one. */
    boolean take(String expected) {
        return peek().is(expected) && next().is(expected);
    }

    void expect(String expected) {
        if (!take(expected)) {
            throw peek().unexpected(expected.isEmpty() ? "the end of the file" : Text.quote(expected));
        }
    }

    Token word(String what) {
        if (peek().sign) {
            throw peek().unexpected(what);
        }
        if (peek().text.indexOf('\uFFFD') >= 0) {
            throw peek().fault("the text is not UTF-8; save it as UTF-8");
        }
        return next();
    }

    /** Passes over free text up to a semicolon that is not in quotes. No token may have been peeked at. */
    void skipProperty() {
        while (at < text.length() && text.charAt(at) != ';') {
            int quoted = text.charAt(at) == '"' ? text.indexOf('"', at + 1) : -1;
            moveTo(Math.max(at, quoted) + 1);
        }
        expect(";");
    }

    private Token read() {
        skipFiller();
        int start = at;
        if (at == text.length() || SIGNS.indexOf(text.charAt(at)) >= 0) {
            at = Math.min(text.length(), at + 1);
            return new Token(text.substring(start, at), true, file, line);
        }
        if (text.charAt(at) == '"') {
            Token quoted = new Token(text.substring(start + 1, end("\"", at + 1, "a quote")), false, file, line);
            moveTo(start + quoted.text.length() + 2);
            return quoted;
        }
        while (at < text.length()
                && !isFiller(text.charAt(at))
                && SIGNS.indexOf(text.charAt(at)) < 0
                && !text.startsWith("/*", at)
                && !text.startsWith("//", at)) {
            at++;
        }
        return new Token(text.substring(start, at), false, file, line);
    }

    private static boolean isFiller(char c) {
        return c <= ' ' || c == ',' || c == '\uFEFF' || c == '\u00A0';
    }

    private void skipFiller() {
        while (at < text.length()) {
            if (isFiller(text.charAt(at))) {
                moveTo(at + 1);
            } else if (text.startsWith("/*", at)) {
                moveTo(end("*/", at + 2, "a comment") + 2);
            } else if (text.startsWith("//", at) || text.charAt(at) == '#') {
                while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
                    at++;
                }
            } else {
                return;
            }
        }
    }

    private int end(String closing, int from, String what) {
        int end = text.indexOf(closing, from);
        if (end < 0) {
            throw new UserError(file + ", line " + line + ": " + what + " begins here and is never closed");
        }
        return end;
    }

    private void moveTo(int target) {
        for (; at < target; at++) {
            line += text.charAt(at) == '\n' || (text.charAt(at) == '\r' && !text.startsWith("\n", at + 1)) ? 1 : 0;
        }
    }
}
