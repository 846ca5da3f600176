package dev.trellis.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.support.Run;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class EventFileTest {
    private static final String CLEAN =
            "key,time,temperature,vibration,errors\nkä,2024-03-01,41.5,0.75,0\nkä,2024-03-02,,2.25,1\nkä,2024-03-03,1060.5,3.5,2\n";

    @TempDir
    Path folder;

    private Run decode(byte[] content, String... flags) throws IOException {
        return Run.of(Stream.concat(
                        Stream.of("decode", "examples/machines.yaml", Files.write(folder.resolve("events"), content)),
                        Stream.of(flags))
                .toArray());
    }

    private Run decode(String content, String... flags) throws IOException {
        return decode(content.getBytes(UTF_8), flags);
    }

    static Stream<String> sameFile() {
        String semicolons = CLEAN.replace(',', ';').replace('.', ',');
        return Stream.of(
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                semicolons,
                semicolons.replace("1060", "1.060"),
                CLEAN.replace(',', ';'),
                CLEAN.replace(',', '\t'),
                "Pump report, March\n,,,,\n\n" + CLEAN + ",,,,\n\n",
                CLEAN.replace("key,time,temperature", " Key ,TIME, Temperature"),
                CLEAN.replace(",,", ",NA,"),
                CLEAN.replace(",,", ",NaN,"),
                CLEAN.replace(",,", ",null,"),
                CLEAN.replace(",", ", "),
                CLEAN.replace("1060.5", "\"1,060.5\""),
                CLEAN.replaceAll("2024-03-0(.)", "0$1.03.2024"),
                CLEAN.replaceAll("2024-03-0(.)", "$1 Mar 2024 00:00"),
                CLEAN.replace("\n", ",\n"),
                """
                {"key": "kä", "time": "2024-03-01", "temperature": 41.5, "vibration": "0.75", "errors": 0}

                {"Key": "kä", "time": 1709337600000, "temperature": NaN, "vibration": 2.25, "errors": 1.0, "more": {}}
                {"key": "kä", "time": "2024-03-03T00:00:00Z", "values": {"temperature": 1060.5, "vibration": 3.5, "errors": 2}}
                """);
    }

    @ParameterizedTest
    @MethodSource("sameFile")
    void aFileAsPeopleSaveItGivesTheCleanResult(String content) throws IOException {
        assertThat(decode(content).lines()).hasSize(4).isEqualTo(decode(CLEAN).lines());
    }

    static Stream<Arguments> ambiguous() {
        List<String> lines = CLEAN.lines().toList();
        return Stream.of(
                Arguments.of(
                        CLEAN.replaceAll("2024-03-0(.)", "$1/3/2024").getBytes(UTF_8),
                        "line 2: the date \"1/3/2024\" may have its day or its month first",
                        "--time-format dmy"),
                Arguments.of(
                        CLEAN.getBytes(StandardCharsets.ISO_8859_1),
                        "the text is not UTF-8",
                        "--encoding windows-1252"),
                Arguments.of(
                        String.join("\n", lines.get(0), lines.get(3), lines.get(2), lines.get(1))
                                .getBytes(UTF_8),
                        "newest to oldest",
                        "--sort"),
                Arguments.of(
                        CLEAN.replace("vibration", "shake").getBytes(UTF_8),
                        "no column for the model's field \"vibration\"",
                        "--column vibration=shake"));
    }

    @ParameterizedTest
    @MethodSource("ambiguous")
    void anAmbiguousFileNamesTheCauseAndTheFlagThatSettlesIt(byte[] content, String cause, String flags)
            throws IOException {
        Run refused = decode(content);
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains(cause, flags.split(" ", -1)[0]).hasLineCount(1);
        assertThat(decode(content, flags.split(" ", -1)).lines())
                .isEqualTo(decode(CLEAN).lines());
    }

    @Test
    void withoutAModelTheHeaderIsStillFoundAndPlaceholdersDoNotMakeSymbols() throws IOException {
        for (String header : List.of("Datum;Temp\n", ";Temp\n")) {
            Path file = Files.writeString(
                    folder.resolve("events"),
                    header
                            + IntStream.range(0, 50)
                                    .mapToObj(i -> "2024-01-01;" + (i % 9 == 8 ? "-" : i * 7 % 50 + ",95"))
                                    .collect(Collectors.joining("\n")));
            assertThat(Run.of("train", file, "--states", 2, "-o", folder.resolve("m.yaml"))
                            .err())
                    .contains("Temp: gaussian", "line 10: field \"Temp\": \"-\" is not a number");
        }
    }

    @Test
    void whatMayBeAMistakeIsSaid() throws IOException {
        assertThat(decode(CLEAN.replace("key", "pump")).err()).contains("not read: pump", "--key-column");
        assertThat(decode(CLEAN + ",2024-03-04,1,1,1\n").err()).contains("line 5: the row has no key");
        assertThat(decode("{\"temperature\": 1, \"vibration\": 1, \"errors\": 1}\n{\"temprature\": 1}")
                        .err())
                .contains("line 2: the row names none of the fields");
        assertThat(decode(CLEAN, "--column", "shake=vibration").err()).contains("a flag names the field \"shake\"");
        assertThat(Run.with("colour\nrot\nRED\n", Map.of(), "decode", "examples/boxes.yaml", "-")
                        .err())
                .contains("1 values of \"colour\" are none of the model's symbols");
        assertThat(Run.with(
                                "x,label\n1.5,a\n2.5,A\n3.5,NA\n1,b\n",
                                Map.of(),
                                "train",
                                "-",
                                "-o",
                                folder.resolve("m.yaml"))
                        .err())
                .contains("a state of its own: a, A, NA.");
    }

    @Test
    void sortingLeavesARowWithoutATimeWhereItWas() throws IOException {
        String file = CLEAN.replace("2024-03-02", "");
        assertThat(decode(file, "--sort").lines()).isEqualTo(decode(file).lines());
    }

    @Test
    void utf16WithAMarkNeedsNoFlag() throws IOException {
        assertThat(decode(CLEAN.getBytes(StandardCharsets.UTF_16)).lines())
                .isEqualTo(decode(CLEAN).lines());
    }

    @Test
    void aNumberThatCouldBeReadTwoWaysIsNotGuessed() throws IOException {
        assertThat(decode("temperature\tvibration\terrors\n1,234\t2\t0\n").err())
                .contains("line 2", "may be 1234 or 1.234", "--decimal");
    }

    @Test
    void brokenRowsAreNamedAndTheOthersCount() throws IOException {
        Run run = decode(CLEAN + "kä,2024-03-04,1\nkä,soon,1,1,1\nkä,2024-03-05,warm,1,1\nkä,2024-03-06,50,1,1\n");
        assertThat(run.err())
                .contains(
                        "line 5: the row has 3 cells",
                        "line 6: the time \"soon\"",
                        "line 7: field \"temperature\": \"warm\" is not a number");
        assertThat(run.out()).hasLineCount(5);
        assertThat(decode(CLEAN + "\"kä,2024-03-04,1,1,1\nkä,2024-03-06,50,1,1\n")
                        .err())
                .contains("a quote is never closed");
    }
}
