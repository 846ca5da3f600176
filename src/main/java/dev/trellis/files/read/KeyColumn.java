package dev.trellis.files.read;

import java.util.List;
import java.util.regex.Pattern;

/** Recognises a column that may tell a file's sequences apart. */
final class KeyColumn {
    private static final Pattern ID = Pattern.compile("(?i:.+[\\s_.-](id|key))|.*\\p{Ll}I[dD]");
    private static final Pattern THINGS = Pattern.compile(
            "(entity|sensor|device|machine|unit|engine|asset|meter|station|site|host|instance|vehicle|animal|patient"
                    + "|subject|participant|user|customer|account|session|series|sequence|symbol|ticker)"
                    + "(id|name|number|no|nr)?");

    private KeyColumn() {}

    /** Whether it has a key's name, and values that repeat. Readings, as in a column called sensor, are no keys. */
    static boolean isLikely(String name, Sample sample) {
        if (!ID.matcher(name.strip()).matches()
                && !THINGS.matcher(Headers.loose(name)).matches()) {
            return false;
        }
        List<String> cells = sample.cells(name).toList();
        return !cells.isEmpty()
                && 2 * cells.stream().distinct().count() <= cells.size()
                && cells.stream().noneMatch(cell -> cell.matches("-?\\d+[.,]\\d*[1-9]\\d*"));
    }
}
