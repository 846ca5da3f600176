package dev.trellis.engine.sequence;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a page of a model's keys.
 *
 * @param group a group of the {@link StatusTable}, or null for all keys
 * @param anyCase whether the prefix matches capital and small letters alike
 * @param after the last key of the page before
 */
public record KeyQuery(
        @Nullable String group,
        String prefix,
        boolean anyCase,
        @Nullable String after,
        int limit) {
    /** The order of the store, and so of the pages. */
    public static final Comparator<Row> ORDER =
            Comparator.comparing(row -> row.key.getBytes(UTF_8), Arrays::compareUnsigned);

    private static final int MOST_SPELLINGS = 32;

    /**
     * A key with an open sequence.
     *
     * @param state the one last announced, if any
     * @param time that of its last event
     */
    public record Row(
            String key, @Nullable String state, @Nullable Long since, boolean silent, long time) {}

    boolean matches(Row row) {
        return group == null || (group.equals(StatusTable.SILENT) ? row.silent : group.equals(row.state));
    }

    /** The spellings of the prefix. They grow a letter at a time, and those that begin no key are dropped, so no scan is needed. */
    List<String> prefixes(Predicate<String> beginsAKey) {
        if (!anyCase) {
            return List.of(prefix);
        }
        List<String> spellings = List.of("");
        for (int letter : prefix.codePoints().toArray()) {
            List<String> cases = IntStream.of(letter, Character.toLowerCase(letter), Character.toUpperCase(letter))
                    .distinct()
                    .mapToObj(Character::toString)
                    .toList();
            spellings = spellings.stream()
                    .flatMap(start -> cases.stream().map(start::concat))
                    .filter(spelling -> cases.size() == 1 || beginsAKey.test(spelling))
                    .limit(MOST_SPELLINGS)
                    .toList();
        }
        return spellings;
    }
}
