package dev.trellis.files.read;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the key, time, id, label and fields among a file's column names. */
final class Headers {
    static final List<String> SPECIAL = List.of("key", "time", "id", "label");

    private static final Pattern FILLER = Pattern.compile("[\\s\\u00A0_-]+");

    private final FileOptions options;
    private final List<Field> fields;

    /** The column of each of {@link #SPECIAL} and of each field, or -1. */
    record Positions(int[] special, int[] fields) {
        boolean hasKey() {
            return special[0] >= 0;
        }

        boolean isSpecial(int column) {
            return Arrays.stream(special).anyMatch(position -> position == column);
        }

        int time() {
            return special[1];
        }
    }

    Headers(FileOptions options, List<Field> fields) {
        this.options = options;
        this.fields = fields;
    }

    /** A name without its letter case, spaces, hyphens, underscores and enclosing apostrophes. */
    static String loose(String name) {
        return FILLER.matcher(unquoted(Text.fold(name))).replaceAll("");
    }

    /** Without the apostrophes that some tools put around each name. */
    static String unquoted(String name) {
        return name.length() > 2 && name.startsWith("'") && name.endsWith("'")
                ? name.substring(1, name.length() - 1)
                : name;
    }

    private String headerOf(String name) {
        return options.columns().getOrDefault(name, name);
    }

    /** Tells whether a header is one of those looked for. */
    Predicate<String> wanted() {
        return anyOf(Stream.concat(SPECIAL.stream(), Field.names(fields).stream()));
    }

    /** Tells whether a header is that of a number field, or may be because the fields are not known yet. */
    Predicate<String> numeric() {
        return fields.isEmpty()
                ? anyOf(Stream.of("key", "id", "label")).negate()
                : anyOf(fields.stream().filter(Field::numeric).map(Field::name));
    }

    private Predicate<String> anyOf(Stream<String> sought) {
        Set<String> names = sought.map(name -> loose(headerOf(name))).collect(Collectors.toSet());
        return header ->
                !header.isBlank() && header.length() <= 2 * Limits.NAME_LENGTH && names.contains(loose(header));
    }

    /** Whether a column has no name, or the one that pandas gives to an index it has read back. */
    static boolean isUnnamed(String header) {
        return header.isBlank() || header.matches("Unnamed: 0(\\.\\d+)?");
    }

    boolean isLeftOut(String name) {
        return options.missing().stream().anyMatch(missing -> loose(missing).equals(loose(name)));
    }

    /** Refuses a name in a flag that is none of the fields, nor key, time, id or label. */
    void requireKnown(Set<String> given, List<String> known) {
        for (String name : given) {
            if (Stream.concat(SPECIAL.stream(), known.stream())
                    .noneMatch(field -> loose(field).equals(loose(name)))) {
                throw new UserError(
                        "a flag names the field " + Text.quote(name) + ", but the fields are " + Text.list(known));
            }
        }
    }

    Positions find(Columns columns) {
        Map<String, List<String>> alike = columns.names().stream().collect(Collectors.groupingBy(Headers::loose));
        Set<String> claimed =
                fields.stream().map(field -> headerOf(field.name())).collect(Collectors.toSet());
        int[] own = fields.stream()
                .mapToInt(field -> position(field.name(), columns, alike, claimed))
                .toArray();
        int[] special = SPECIAL.stream()
                .mapToInt(name -> {
                    int position = position(name, columns, alike, claimed);
                    // A model may have a field called time. The column is then that field and no more, unless a flag
                    // says so.
                    return options.columns().containsKey(name)
                                    || Arrays.stream(own).noneMatch(field -> field == position)
                            ? position
                            : -1;
                })
                .toArray();
        return new Positions(special, own);
    }

    private int position(String name, Columns columns, Map<String, List<String>> alike, Set<String> claimed) {
        String header = headerOf(name);
        List<String> found = alike.getOrDefault(loose(header), List.of());
        List<String> exact =
                found.stream().filter(column -> column.strip().equals(header)).toList();
        List<String> best = exact.isEmpty()
                ? found.stream().filter(column -> !claimed.contains(column)).toList()
                : exact;
        if (best.size() > 1) {
            throw new UserError("more than one column could be " + Text.quote(name) + " (" + Text.list(best)
                    + "); rename one, or choose with --column");
        }
        return best.isEmpty() ? -1 : columns.indexOf(best.get(0));
    }

    /**
     * Refuses a file that lacks a column that the model or a flag names.
     *
     * @param someWillDo whether one field is enough, as for a network, where the others are unobserved
     */
    void requireAll(Columns columns, boolean someWillDo) {
        requireKnown(options.columns().keySet(), Field.names(fields));
        Positions positions = find(columns);
        String present = "; the columns are " + Text.list(columns.names());
        for (Map.Entry<String, String> flag : options.columns().entrySet()) {
            int special = SPECIAL.indexOf(flag.getKey());
            if (special >= 0
                    && !flag.getValue().isEmpty()
                    && !options.missing().contains(flag.getKey())
                    && positions.special[special] < 0) {
                throw new UserError(
                        "there is no column " + Text.quote(flag.getValue()) + " for the " + flag.getKey() + present);
            }
        }
        boolean any = Arrays.stream(positions.fields).anyMatch(position -> position >= 0);
        for (int i = 0; i < fields.size() && !(any && someWillDo); i++) {
            String name = fields.get(i).name();
            if (positions.fields[i] < 0 && !isLeftOut(name)) {
                throw new UserError("there is no column for the model's field " + Text.quote(name) + present
                        + ". Name its column with --column " + name + "=HEADER, or go without it with --missing "
                        + name);
            }
        }
    }
}
