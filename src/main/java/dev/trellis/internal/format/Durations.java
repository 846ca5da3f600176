package dev.trellis.internal.format;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Durations as people write them: 500ms, 30s, 5m, 2h, 7d, or ISO-8601. A bare number has no unit, so only 0 passes. */
public final class Durations {
    private static final Pattern SHORT = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?) ?(ms|s|m|min|h|d)");
    private static final Duration LONGEST = Duration.ofDays(36_500);
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private Durations() {}

    public static Optional<Duration> parse(String text) {
        Matcher match = SHORT.matcher(text.equals("0") ? "0s" : text.strip());
        try {
            Duration duration = match.matches()
                    ? Duration.ofMillis(
                            Math.round(Double.parseDouble(match.group(1)) * requireNonNull(MILLIS.get(match.group(2)))))
                    : Duration.parse(text);
            return Optional.of(duration).filter(d -> !d.isNegative() && d.compareTo(LONGEST) <= 0);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    public static @Nullable String format(@Nullable Duration duration) {
        if (duration == null) {
            return null;
        }
        long millis = duration.toMillis();
        String unit = Stream.of("d", "h", "m", "s")
                .filter(u -> millis % requireNonNull(MILLIS.get(u)) == 0)
                .findFirst()
                .orElse("ms");
        return millis / requireNonNull(MILLIS.get(unit)) + unit;
    }

    /** Some milliseconds to two digits, in the largest unit that they fill. The text can be parsed. */
    public static String roughly(double millis) {
        String unit = Stream.of("d", "h", "m", "s")
                .filter(u -> millis >= 0.98 * requireNonNull(MILLIS.get(u)))
                .findFirst()
                .orElse("ms");
        return BigDecimal.valueOf(millis / requireNonNull(MILLIS.get(unit)))
                        .round(new MathContext(2))
                        .stripTrailingZeros()
                        .toPlainString()
                + unit;
    }
}
