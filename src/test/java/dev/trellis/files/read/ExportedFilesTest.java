package dev.trellis.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.internal.field.Field;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExportedFilesTest {
    private static final List<Field> NUMBERS = Field.all(List.of("temp", "load"), Field.Kind.NUMBER);
    private static final List<Field> TEXT = Field.all(List.of("text"), Field.Kind.TEXT);

    private record Read(List<String> fields, List<String> rows, List<Long> times, long refused, String err) {}

    private static Read read(String text, @Nullable List<Field> fields) {
        StringWriter err = new StringWriter();
        Refusals refusals = new Refusals(new PrintWriter(err));
        EventFile file = new EventFile(
                new ByteArrayInputStream(text.getBytes(UTF_8)),
                "f",
                FileOptions.DEFAULTS,
                new EventFile.Needs(fields, true, true, false, false),
                refusals);
        List<String> rows = new ArrayList<>();
        List<Long> times = new ArrayList<>();
        file.forEach(row -> {
            rows.add(Arrays.stream(row.event().values().cells())
                    .map(String::valueOf)
                    .collect(Collectors.joining("|")));
            if (row.event().timed()) {
                times.add(row.event().time());
            }
        });
        return new Read(Field.names(file.fields()), rows, times, refusals.count(), err.toString());
    }

    private static Read read(String text) {
        return read(text, null);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "temp load\n19.5 3\nNA 40\n-2.25 5\n",
                "temp load\n19.5 3\n 40\n-2.25 5\n",
                "temp load\n19,5 3\nNA 40\n-2,25 5\n",
                "# temp load\n19.5 3\nnan 40\n-2.25 5\n",
                "Pump 7, March\n\n  temp   load\n  19.5      3 \n    NA     40\n -2.25      5\n",
                "    temp  load\n0  19.50     3\n1    NaN    40\n2  -2.25     5\n",
                "\"temp\" \"load\"\n\"1\" 19.5 3\n\"2\" NA 40\n\"3\" -2.25 5\n",
                "\"temp\" \"load\"\n\"Mazda RX4\" 19.5 3\n\"Fiat\" NA 40\n\"Volvo\" -2.25 5\n",
                "temp\tload\n1\t19.5\t3\n4\tNA\t40\n5\t-2.25\t5\n",
                "\"\",\"temp\",\"load\"\n\"1\",19.5,3\n\"2\",NA,40\n\"3\",-2.25,5\n",
                ",Unnamed: 0,temp,load\n0,0,19.5,3\n1,1,,40\n2,2,-2.25,5\n",
                "temp,load\n°C,%\n19.5,3\n,40\n-2.25,5\n",
                "temp,load\n°C,%\n19.5,3\n,40\ntemp,load\n°C,%\n-2.25,5\n",
                "'temp','load'\n'degC','kW'\n19.5,3\n,40\n-2.25,5\n",
                "Price,temp,load\nTicker,X,X\nDate,,\n2024-03-01,19.5,3\n2024-03-02,,40\n2024-03-03,-2.25,5\n",
                "temp,load\n19.5 °C,3%\nunavailable,40%\n-2.25 °C,5%\n",
                "temp,load\n19.5 deg C,3 m/s\n,40 m/s\n-2.25 deg C,5 m/s\n",
                "temp;load\n19,5 °C;$3\nUnknown;$40\n-2,25°C;$5\n",
                "{\"temp\":\"19.5 °C\",\"load\":3.0}\n{\"temp\":\"unknown\",\"load\":40.0}\n{\"temp\":\"-2.25 °C\",\"load\":5.0}"
            })
    void anExportGivesTheCleanValuesWithOrWithoutAModel(String text) {
        for (Read read : List.of(read(text), read(text, NUMBERS))) {
            assertThat(read.fields).containsExactly("temp", "load");
            assertThat(read.rows).containsExactly("19.5|3.0", "null|40.0", "-2.25|5.0");
            assertThat(read.refused).isZero();
        }
    }

    @Test
    void spacesInsideASingleColumnDoNotSplitIt() {
        assertThat(read("text\nwhat time\nkey time\ntext label\n", TEXT).rows)
                .containsExactly("what time", "key time", "text label");
        assertThat(read("sky now\nlight rain\nheavy rain\n").fields).containsExactly("sky now");
        assertThat(read("room temp\n19.5 °C\nunknown\n20 °C\n21 °C\n").rows)
                .containsExactly("19.5", "null", "20.0", "21.0");
    }

    @Test
    void aShortHeaderIsNotAlwaysRowNames() {
        assertThat(read("\"temp\"\n\"1\" 19.5\n\"2\" 20\n").rows).containsExactly("19.5", "20.0");
        assertThat(read("temp\n1,5\n2,25\n", NUMBERS.subList(0, 1)).rows).containsExactly("1.5", "2.25");
        assertThat(read("load,temp\n1,19,5\n2,20,25\n", NUMBERS).refused).isEqualTo(2);
        assertThat(read("Site,Oslo\nroom,temp,load\na,1.5,2\nb,2.5,3\n").fields)
                .containsExactly("room", "temp", "load");
    }

    @Test
    void tickersTellApartColumnsOfOneName() {
        Read read = read("Price,Close,Close\nTicker,AA,BB\nDate,,\n2024-03-01,1.5,2.5\n2024-03-02,1.25,2\n");
        assertThat(read.fields).containsExactly("Close AA", "Close BB");
        assertThat(read.err).contains("line 2 is taken as part of the header", "\"Date\" is taken as the time");
    }

    @Test
    void aFirstRowOfDataIsNotTakenForAHeader() {
        assertThat(read("temp,load\nunavailable,NA\n1,2\n3,4\n", NUMBERS).rows).hasSize(3);
        assertThat(read("text\nA\n1\n2\n", TEXT).rows).containsExactly("A", "1", "2");
    }

    @Test
    void unitsAreNeverMixed() {
        assertThatThrownBy(() -> read("temp,load\n19 °C,1\n20 °C,1\n68 °F,1\n", NUMBERS))
                .hasMessageContainingAll("line 4", "is in °F, but other rows are in °C");
        Read read = read("temp,load\n1.2 k,1\n1.3 k,1\n950,1\n0,1\n", NUMBERS);
        assertThat(read.rows).containsExactly("1.2|1.0", "1.3|1.0", "0.0|1.0");
        assertThat(read.err).contains("line 4", "has no unit");
        assertThat(read("temp,load\n1,1\n2,1\n5k,1\n", NUMBERS).rows).endsWith("5k|1.0");
    }

    @Test
    void codesWithDigitsStaySymbols() {
        assertThat(read("net,term\n4G,1 day\n5G,2 weeks\n").rows).containsExactly("4G|1 day", "5G|2 weeks");
    }

    @Test
    void aTsvKeepsQuotesThatAreNotCsv() {
        String file =
                "label\ttext\na\t\"Hi\" she said\nb\t\"never closed\na\tfive\"\nb\t\"two\nlines\"\na\t\"a \"\"b\"\"\"\nb\t\"end";
        assertThat(read(file, TEXT).rows)
                .containsExactly("\"Hi\" she said", "\"never closed", "five\"", "two\nlines", "a \"b\"", "\"end");
    }

    @Test
    void anObviousTimeColumnIsTheTimeOnlyWithoutAModel() {
        String file = "Date,born,temp,load\n1970-01-03,1960-05-01,1.5,2\n1970-01-02,1950-01-01,2.5,3\n";
        Read free = read(file);
        assertThat(free.fields).containsExactly("temp", "load");
        assertThat(free.times).containsExactly(172_800_000L, 86_400_000L);
        Read modelled = read(file, NUMBERS);
        assertThat(modelled.times).isEmpty();
        assertThat(modelled.err).contains("newest first", "--time-column Date --sort");
    }

    @Test
    void timesThatNeedAFlagAreLeftOutAndDurationsAreKept() {
        Read read = read("Date,travel_time\n1/2/2024,310\n1/3/2024,250\n");
        assertThat(read.fields).containsExactly("travel_time");
        assertThat(read.times).isEmpty();
        assertThat(read.err).contains("--time-column Date and --time-format");
        assertThat(read("date,x\n20240301,1\n20240302,2\n").err).contains("--time-column date and --time-format");
    }

    @Test
    void aLikelyKeyIsNamedWithItsFlag() {
        assertThat(read("entity_id,state\na,1\na,2\nb,3\nb,4\n").err).contains("--key-column entity_id");
        assertThat(read("sensor,humid\n1.5,1\n1.5,1\n2.5,1\n2.5,1\n").err).isEmpty();
    }

    @Test
    void aFaultOnEveryRowIsCountedAndHidesNoOther() {
        String rows = IntStream.range(0, 3000).mapToObj(i -> "t" + i + ",1,2\n").collect(Collectors.joining());
        Read read = read("time,temp,load\n" + rows + "5,1\n", NUMBERS);
        assertThat(read.refused).isEqualTo(3001);
        assertThat(read.err)
                .hasLineCount(3)
                .contains(
                        "line 2: the time \"t0\"",
                        "2999 more rows have the same fault as line 2",
                        "line 3002: the row");
    }

    @Test
    void otherFormatsAreNamed() {
        assertThatThrownBy(() -> read("PAR1\u0015\u0004")).hasMessageContaining("is a Parquet file");
        assertThatThrownBy(() -> read("PK\u0003\u0004")).hasMessageContaining(".xlsx");
        assertThat(read("PAR1,PAR2\n1,2\n").fields).containsExactly("PAR1", "PAR2");
    }
}
