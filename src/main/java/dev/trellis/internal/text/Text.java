package dev.trellis.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.trellis.event.BadEvent;
import java.text.Normalizer;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Cells as text and text as numbers. */
public final class Text {
    private static final int QUOTED_LENGTH = 60;
    private static final int NUMBER_LENGTH = 400;
    private static final int LISTED = 12;

    private Text() {}

    /** A cell as a symbol: the number 3.0 is "3". */
    public static String of(Object cell) {
        if (cell instanceof Double number) {
            return number == Math.rint(number) && Math.abs(number) < 1e15
                    ? Long.toString(number.longValue())
                    : decimal(number);
        }
        return cell.toString();
    }

    /** The shortest text that reads back as the number. */
    public static String decimal(double number) {
        return NumberOutput.toString(number, true);
    }

    /** The number that the text spells in decimal, or NaN. */
    public static double number(String text) {
        String digits = text.strip();
        if (digits.isEmpty() || digits.length() > NUMBER_LENGTH) {
            return Double.NaN;
        }
        // Java's own grammar also takes "1d", "0x1p3" and "NaN".
        for (int i = 0; i < digits.length(); i++) {
            char c = digits.charAt(i);
            if ((c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E') {
                return Double.NaN;
            }
        }
        try {
            return NumberInput.parseDouble(digits, true);
        } catch (NumberFormatException e) {
            return Double.NaN;
        }
    }

    /** A cell that names something, such as an id or a label; null if it is empty. */
    public static @Nullable String name(String what, @Nullable Object cell) {
        String name = cell == null ? "" : of(cell);
        return name.isEmpty() ? null : wellFormed(BadEvent.requireShort(what, name));
    }

    /** As it will be once it has been stored as UTF-8, where half of a surrogate pair becomes a question mark. */
    public static String wellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return new String(text.getBytes(UTF_8), UTF_8);
            }
        }
        return text;
    }

    /** Without outer spaces, the non-breaking one included. */
    public static String trim(String text) {
        return text.replace('\u00A0', ' ').strip();
    }

    /** Without outer spaces and letter case, and with accents and wide letters in one form. */
    public static String fold(String text) {
        return Normalizer.normalize(trim(text), Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    }

    /** A user's text for a message: short, on one line, in quotes. */
    public static String quote(String text) {
        return '"' + excerpt(text, QUOTED_LENGTH) + '"';
    }

    /** The start of a text, without control characters. */
    public static String excerpt(String text, int length) {
        StringBuilder out = new StringBuilder();
        text.codePoints().limit(length).forEach(c -> out.appendCodePoint(Character.isISOControl(c) ? ' ' : c));
        return out.length() < text.length() ? out + "..." : out.toString();
    }

    /** What a JSON parser found wrong, without its advice to programmers. */
    public static String complaint(JsonProcessingException fault) {
        return excerpt(
                fault.getOriginalMessage().replaceFirst("(?s)( \\(start marker| \\(for |: enable `|, from `).*", ""),
                200);
    }

    /** Names for a message; a long list is cut short. */
    public static String list(Collection<String> names) {
        String shown = names.stream()
                .limit(LISTED)
                .map(name -> excerpt(name, QUOTED_LENGTH))
                .collect(Collectors.joining(", "));
        return names.size() > LISTED ? shown + " and " + (names.size() - LISTED) + " more" : shown;
    }
}
