package dev.trellis.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.event.UserError;
import dev.trellis.support.Sim;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class NetworkFilesTest {
    public static final String BIF = """
            // Written as several tools write it.
            network "a lawn" { property "version; 1" ; }
            variable rain { type discrete [ 2 ] { yes, no }; property position = (1, 2) ; }
            variable "the tap" { /* quoted */ type discrete[2] { "on" "off" }; }
            variable grass { type discrete [ 3 ] { dry, <5mm, >=5mm }; }
            probability ( grass | rain, "the tap" ) {
              (no, off) 1, 0, 0;
              default 0.3333, 0.3333, 0.3333;
              (yes, on) 0, 0.25, 0.75;
            }
            probability ( rain ) { table 0.2, 0.8; }
            probability ( "the tap" rain ) { table 0.1 0.4 0.9 0.6; }
            """;

    public static final String UAI = """
            BAYES
            3
            2 2 3
            3
            3 0 1 2 # a comment
            1 0
            2 0 1
            12
            0 0.25 0.75 0.3333 0.3333 0.3333
            0.3333 0.3333 0.3333 1 0 0
            2 0.2 0.8
            4 0.1 0.9 0.4 0.6
            """;

    private static NetworkDefinition read(String text, String name) throws IOException {
        return (NetworkDefinition) ModelFiles.read(new ByteArrayInputStream(text.getBytes(UTF_8)), name)
                .definition();
    }

    @Test
    void bifAndUaiGiveTheSameNetwork() throws IOException {
        double rain = 0.2 * (0.1 * 0.75 + 0.9 / 3);
        for (NetworkDefinition network :
                List.of(read(BIF, "lawn.bif"), read("\uFEFF" + UAI.replace("\n", "\r\n"), "lawn.UAI"))) {
            assertThat(network.method()
                            .solver()
                            .answer(new int[] {-1, -1, 2}, new int[] {0}, false)
                            .marginals()[0][0])
                    .isCloseTo(rain / (rain + 0.8 * 0.4 / 3), within(1e-12));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "table 0.2, 0.8#table 0.5, 0.4#line 11: variable \"rain\": the probabilities sum to 0.9",
                "0, 0.25, 0.75#0, 0.5, 0.4#line 9: variable \"grass\" given rain = yes, the tap = on: the probabilities sum to 0.9",
                "table 0.2, 0.8#table 0.2, 0.3, 0.5#line 11: the table of rain has 3 numbers, but needs 2",
                "( rain ) { table 0.2, 0.8#( rain | grass ) { default 0.2, 0.8#line 11: the variable \"rain\" is its own ancestor",
                "default 0.3333,#(yes, off) 0.3333,#line 6: variable \"grass\" has no row given rain = no, the tap = on",
                "(yes, on)#(no, off)#line 9: variable \"grass\" has a second row",
                "(yes, on)#(maybe, on)#line 9: the variable \"rain\" has no state \"maybe\""
            })
    void aFaultNamesTheVariableAndTheLine(String from, String to, String message) {
        assertThatThrownBy(() -> read(BIF.replace(from, to), "lawn.bif"))
                .isInstanceOf(UserError.class)
                .hasMessageStartingWith("lawn.bif, " + message);
    }

    @Test
    void aUaiFaultNamesThemToo() {
        assertThatThrownBy(() -> read(UAI.replace("0.2 0.8", "0.5 0.4"), "n.uai"))
                .hasMessageStartingWith("n.uai, line 11: variable \"0\": the probabilities sum to 0.9");
        assertThatThrownBy(() -> read(UAI.replace("4 0.1", "6 0.1"), "n.uai"))
                .hasMessage("n.uai, line 12: the table of 0, 1 has 6 numbers, but needs 4");
    }

    @Test
    void energiesAtATemperatureAreAGibbsDistribution() {
        Result.Inference result = new Sim(
                        1,
                        ModelFiles.parse(
                                "{name: g, kind: network, temperature: 2, query: b, mostProbable: true, variables: {a: [u, d], b: [u, d]},"
                                        + " factors: [{scope: [a, b], energies: [[0, 2], [9000, 9004]]}]}"))
                .send("k", "{'values': {'a': 'd'}}")
                .last(Result.Inference.class);
        assertThat(result.marginals()).containsOnlyKeys("b");
        assertThat(result.marginals().get("b").of("u")).isCloseTo(1 / (1 + Math.exp(-2)), within(1e-12));
        assertThat(result.logEvidence())
                .isCloseTo(-4500 + Math.log1p(Math.exp(-2)) - Math.log1p(Math.exp(-1)), within(1e-9));
        assertThat(result.assignment()).isEqualTo(Map.of("a", "d", "b", "u"));
    }

    @Test
    void aMistypedRowDoesNotMakeANetworkUndirected() {
        assertThatThrownBy(() -> ModelFiles.parse(
                        "{name: g, kind: network, variables: {a: [u, d]}, factors: [{scope: [a], table: [0.5, 0.4]}]}"))
                .hasMessageContaining("sum to 0.9")
                .hasMessageContaining("directed: false");
    }
}
