package dev.trellis.internal.field;

import dev.trellis.internal.text.Text;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Declared names, and the rules by which a cell matches one. */
public final class Symbols {
    public static final Symbols NONE = new Symbols(List.of());

    private final List<String> names;
    private final Object2IntOpenHashMap<String> exact = new Object2IntOpenHashMap<>();
    private final Map<String, Integer> folded = new HashMap<>();
    private final Map<BigDecimal, Integer> numbers = new HashMap<>();

    public Symbols(List<String> names) {
        this.names = List.copyOf(names);
        exact.defaultReturnValue(-1);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            exact.put(name, i);
            folded.merge(Text.fold(name), i, (a, b) -> -1);
            BigDecimal number = number(name);
            if (number != null) {
                numbers.merge(number, i, (a, b) -> -1);
            }
        }
    }

    public List<String> names() {
        return names;
    }

    public int size() {
        return names.size();
    }

    /** The symbol that matches exactly; else the only one that does but for case and spaces, or as a number; else -1. */
    public int indexOf(String text) {
        int index = exact.getInt(text);
        if (index >= 0) {
            return index;
        }
        Integer loose = folded.get(Text.fold(text));
        if (loose != null) {
            return loose;
        }
        BigDecimal number = numbers.isEmpty() ? null : number(text);
        return number == null ? -1 : numbers.getOrDefault(number, -1);
    }

    /** The names that look like a missing value, or like another of them in another case or as another spelling of a number. */
    public List<String> doubtful() {
        return names.stream()
                .filter(name -> Set.of("NA", "NaN", "nan", "null", "NULL", "N/A", "#N/A")
                                .contains(name)
                        || folded.getOrDefault(Text.fold(name), 0) < 0
                        || Optional.ofNullable(number(name)).map(numbers::get).orElse(0) < 0)
                .toList();
    }

    // Exact, because two long codes can round to one double.
    private static @Nullable BigDecimal number(String text) {
        try {
            return Double.isNaN(Text.number(text)) ? null : new BigDecimal(text.strip()).stripTrailingZeros();
        } catch (NumberFormatException | ArithmeticException e) {
            return null;
        }
    }
}
