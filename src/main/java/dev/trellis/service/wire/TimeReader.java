package dev.trellis.service.wire;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.internal.text.Text;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads times as epoch milliseconds, from numbers and from the usual spellings of dates. It belongs to one thread. */
public final class TimeReader {
    private static final Map<String, Integer> UNIT_POWERS = Map.of("s", 3, "ms", 0, "us", -3, "ns", -6);
    private static final Pattern DAY_AND_MONTH =
            Pattern.compile("(\\d{1,2})[/-](\\d{1,2})[/-](\\d{4}|\\d{2})(?![\\d/])(.*)");

    /**
     * How to read times.
     *
     * @param format a unit (s, ms, us, ns), an order (dmy, mdy), a DateTimeFormatter pattern, or null
     * @param zone the zone of times that name none
     * @param remedy the flag or key that sets the format, for messages
     * @param oneFile whether the dates are all of one file, so that one may settle the order of day and month for the rest
     */
    public record Settings(
            @Nullable String format, ZoneId zone, @Nullable String remedy, boolean oneFile) {
        public static final Settings STANDARD = new Settings(null, ZoneOffset.UTC, null, false);
    }

    /** A date whose day and month could be either way round. */
    public static final class Ambiguous extends UserError {
        private static final long serialVersionUID = 1;

        Ambiguous(String message) {
            super(message);
        }
    }

    // Apart, so that input without dates never builds them.
    private static final class Spellings {
        static final List<DateTimeFormatter> ALL = Stream.concat(
                        Stream.of(DateTimeFormatter.ISO_DATE_TIME, DateTimeFormatter.RFC_1123_DATE_TIME),
                        Stream.of(
                                        "uuuu-M-d",
                                        "uuuu/M/d",
                                        "uuuu.M.d",
                                        "d.M.uuuu",
                                        "d.M.uu",
                                        "d-MMM-uuuu",
                                        "d-MMM-uu",
                                        "[EEE, ]d MMM uuuu",
                                        "[EEEE, ]d MMMM uuuu",
                                        "[EEE, ]MMM d[,] uuuu",
                                        "[EEEE, ]MMMM d[,] uuuu",
                                        "uuuu-MM")
                                .map(Spellings::withTime))
                .toList();

        private static DateTimeFormatter withTime(String date) {
            DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
            if (date.matches(".*[^u]uu")) {
                builder.appendPattern(date.substring(0, date.length() - 2))
                        .appendValueReduced(ChronoField.YEAR, 2, 2, 1969);
            } else {
                builder.appendPattern(date);
            }
            if (!date.contains("d")) {
                builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
            }
            return builder.appendPattern("[[,]['T'][ ][h:mm[:ss][ ]a][H:mm[:ss")
                    .optionalStart()
                    .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
                    .appendPattern("]]][ ][XXX][XX][X][VV]]")
                    .toFormatter(Locale.ENGLISH)
                    .withResolverStyle(ResolverStyle.STRICT);
        }
    }

    private final Settings settings;
    private final @Nullable Integer unitPower;
    private final @Nullable DateTimeFormatter pattern;
    private @Nullable String order;
    private int lastSpelling;

    /** Refuses a format that is none of those allowed. */
    public TimeReader(Settings settings) {
        this.settings = settings;
        String format = settings.format;
        unitPower = format == null ? null : UNIT_POWERS.get(format);
        order = "dmy".equals(format) || "mdy".equals(format) ? format : null;
        try {
            pattern = format == null || unitPower != null || order != null
                    ? null
                    : DateTimeFormatter.ofPattern(format, Locale.ENGLISH);
        } catch (IllegalArgumentException e) {
            throw new UserError(
                    settings.remedy + " must be s, ms, us, ns, dmy, mdy or a pattern such as \"yyyyMMdd HHmm\": "
                            + e.getMessage(),
                    e);
        }
    }

    /**
     * The time in a cell, or {@link Event#NO_TIME} if it is empty.
     *
     * @throws BadEvent if it is not a time
     * @throws Ambiguous if a setting has to say how to read it
     */
    public long read(@Nullable Object cell) {
        if (cell instanceof Long millis && settings.format == null) {
            return inRange(millis, cell);
        }
        String text = cell == null ? "" : Text.of(cell).strip();
        if (text.isEmpty()) {
            return Event.NO_TIME;
        }
        try {
            return inRange(
                    pattern != null ? millis(pattern.parse(text)) : isNumber(text) ? number(text) : date(text), cell);
        } catch (DateTimeException | ArithmeticException | NumberFormatException e) {
            throw bad(cell, "is not a date or a number of milliseconds");
        }
    }

    /** A time whose type has given its unit. A local one is the reading of a clock in the settings' zone. */
    long typed(long millis, boolean local) {
        inRange(millis, millis);
        return local
                ? LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC)
                        .atZone(settings.zone)
                        .toInstant()
                        .toEpochMilli()
                : millis;
    }

    /** Whether a time would be in this century if its number were of seconds. */
    public static boolean looksLikeSeconds(long millis) {
        return millis > 1_000_000_000L && millis < 4_000_000_000L;
    }

    private static boolean isNumber(String text) {
        return text.indexOf('-', 1) < 0 && !Double.isNaN(Text.number(text));
    }

    private long number(String text) {
        double rough = Text.number(text);
        if (unitPower == null && rough != Math.rint(rough)) {
            throw bad(text, "is not a whole number of milliseconds");
        }
        return unitPower == null || Math.abs(rough) > 1e30
                ? (long) rough
                : new BigDecimal(text)
                        .scaleByPowerOfTen(unitPower)
                        .min(BigDecimal.valueOf(Long.MAX_VALUE))
                        .longValue();
    }

    private long date(String text) {
        char second = text.length() > 2 ? text.charAt(text.charAt(1) < '0' ? 1 : 2) : ' ';
        String plain = second == '/' || second == '-' ? yearFirst(text) : text;
        for (int i = 0; i < Spellings.ALL.size(); i++) {
            int spelling = (lastSpelling + i) % Spellings.ALL.size();
            try {
                long millis = millis(Spellings.ALL.get(spelling).parse(plain));
                lastSpelling = spelling;
                return millis;
            } catch (DateTimeParseException e) {
                // Another spelling may fit.
            }
        }
        throw new DateTimeException(text);
    }

    /** Rewrites a date such as 1/2/2024. One whose day is past 12 settles the order for the rest of the file. */
    private String yearFirst(String text) {
        Matcher date = DAY_AND_MONTH.matcher(text);
        if (!date.matches() || settings.remedy == null) {
            return text;
        }
        int first = Integer.parseInt(date.group(1));
        int second = Integer.parseInt(date.group(2));
        int year = Integer.parseInt(date.group(3));
        if (order == null && (first != second || !settings.oneFile)) {
            if ((first <= 12 && second <= 12) || !settings.oneFile) {
                throw new Ambiguous("the date " + Text.quote(text) + " may have its day or its month first; set "
                        + settings.remedy + " to dmy or mdy");
            }
            order = first > 12 ? "dmy" : "mdy";
        }
        return (year >= 100 ? year : year < 69 ? 2000 + year : 1900 + year) + "-"
                + ("dmy".equals(order) ? second + "-" + first : first + "-" + second) + date.group(4);
    }

    private long millis(TemporalAccessor parsed) {
        LocalTime time = requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
        ZoneId zone = requireNonNullElse(
                parsed.query(TemporalQueries.offset()),
                requireNonNullElse(parsed.query(TemporalQueries.zone()), settings.zone));
        return ZonedDateTime.of(LocalDate.from(parsed), time, zone).toInstant().toEpochMilli();
    }

    private long inRange(long millis, @Nullable Object cell) {
        if (millis > Event.LAST_TIME || millis < -Event.LAST_TIME) {
            throw bad(String.valueOf(cell), "is thousands of years away as milliseconds");
        }
        return millis;
    }

    private BadEvent bad(@Nullable Object cell, String cause) {
        return new BadEvent(
                Reason.BAD_VALUE,
                "the time " + Text.quote(String.valueOf(cell)) + " " + cause
                        + (settings.remedy == null ? "" : "; " + settings.remedy + " sets another unit or pattern"));
    }
}
