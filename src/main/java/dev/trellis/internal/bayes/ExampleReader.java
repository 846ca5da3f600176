package dev.trellis.internal.bayes;

import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Checks events and turns them into examples. Threads may share one. */
public final class ExampleReader {
    private final RowReader rows;
    private final boolean[] prose;

    public ExampleReader(Design design) {
        rows = new RowReader(design.fields());
        prose = new boolean[rows.fields().size()];
        int field = 0;
        for (Input input : design.inputs()) {
            Arrays.fill(prose, field, field + input.fields().size(), input.type() == Input.Type.TEXT);
            field += input.fields().size();
        }
    }

    /**
     * Reads the classifier's fields and passes over any others.
     *
     * @throws BadEvent if a value does not suit its field, or none of the fields is named
     */
    public Example read(Values values) {
        Row row = rows.read(values);
        List<List<String>> symbols = new ArrayList<>(row.texts().length);
        for (int field = 0; field < row.texts().length; field++) {
            String text = row.texts()[field];
            symbols.add(text == null ? List.of() : prose[field] ? words(text) : List.of(symbol(field, text)));
        }
        return new Example(row.numbers(), symbols);
    }

    private String symbol(int field, String text) {
        return text.length() <= Limits.NAME_LENGTH
                ? Text.wellFormed(text)
                : BadEvent.requireShort(
                        "the value of " + Text.quote(rows.fields().get(field).name()), text);
    }

    /** The runs of letters and digits, in lower case. One too long to be a name is no word. */
    static List<String> words(String text) {
        List<String> words = new ArrayList<>();
        for (int at = 0, start = 0; at <= text.length(); ) {
            int letter = at < text.length() ? text.codePointAt(at) : ' ';
            int next = at + Character.charCount(letter);
            if (!Character.isLetterOrDigit(letter)) {
                if (at > start && at - start <= Limits.NAME_LENGTH) {
                    words.add(text.substring(start, at).toLowerCase(Locale.ROOT));
                }
                start = next;
            }
            at = next;
        }
        return words;
    }
}
