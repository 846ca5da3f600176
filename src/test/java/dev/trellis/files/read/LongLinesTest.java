package dev.trellis.files.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.internal.Limits;
import dev.trellis.support.Run;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LongLinesTest {
    private static final String LONG = "x".repeat(3 * Limits.RECORD_BYTES);
    private static final String HEADER = "colour,note\n";
    private static final String CSV = "red,\n";
    private static final String JSON = "{\"colour\": \"red\"}\n";

    record Case(String before, String bad, String after) {}

    private static Run decode(String text) {
        return Run.with(text, Map.of(), "decode", "examples/boxes.yaml", "-");
    }

    static Stream<Named<Case>> files() {
        String start = HEADER + CSV.repeat(209);
        return Stream.of(
                Named.of("CSV", new Case(start, "red," + LONG + "\n", CSV)),
                Named.of("quoted", new Case(start, "red,\"" + LONG + "\"\r\n", CSV)),
                Named.of("inside a quoted cell", new Case(start, "red,\"a\n" + LONG + "\nb\"\n", CSV)),
                Named.of("many cells", new Case(start, "red,".repeat(20_000) + "\n", CSV)),
                Named.of("first", new Case(HEADER, LONG + "\n", CSV.repeat(3))),
                Named.of("last, past the sample", new Case(HEADER + CSV.repeat(30_000), LONG, "")),
                Named.of("JSON", new Case(JSON.repeat(209), "{\"colour\": \"" + LONG + "\"}\n", JSON)),
                Named.of("JSON, first", new Case("", "{\"colour\": \"" + LONG + "\"}\n", JSON)),
                Named.of("an open quote", new Case(start + "red,\"a\nb\"\n\n", "red,\"a\n" + CSV, "")));
    }

    @ParameterizedTest
    @MethodSource("files")
    void theBadRowIsRefusedByLineAndTheOthersCount(Case file) {
        Run run = decode(file.before + file.bad + file.after);
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err())
                .containsOnlyOnce(", line ")
                .contains(", line " + (file.before.lines().count() + 1) + ": ");
        assertThat(run.out().lines().toList())
                .isEqualTo(decode(file.before + file.after).lines());
    }

    @Test
    void theLimitIsExactAndLaterLinesKeepTheirNumbers() {
        String longest = "red," + "x".repeat(Limits.RECORD_BYTES - 4);
        Run run = decode(HEADER + CSV + longest + "\r\n" + longest + "x\r\nred,a,b\r\n");
        assertThat(run.out()).hasLineCount(3);
        assertThat(run.err()).contains("line 4: the row is past the limit of 1040000", "line 5: the row has 3 cells");
    }
}
