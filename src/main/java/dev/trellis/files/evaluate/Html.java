package dev.trellis.files.evaluate;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A piece of markup. Any other value that goes into one is escaped, so a user's text stays text. */
record Html(String markup) {
    static final Html EMPTY = new Html("");

    /** Fills a template as {@link String#format} does. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    static Html of(String template, Object... values) {
        Object[] safe = new Object[values.length];
        for (int i = 0; i < values.length; i++) {
            Object value = values[i];
            safe[i] = value instanceof Html html
                    ? html.markup
                    : value instanceof Number ? value : escape(value.toString());
        }
        return new Html(String.format(Locale.ROOT, template, safe));
    }

    static Html join(Stream<Html> parts) {
        return new Html(parts.map(Html::markup).collect(Collectors.joining()));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}
