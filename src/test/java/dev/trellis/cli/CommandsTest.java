package dev.trellis.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.hmm.Hmm;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.model.NetworkFilesTest;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
    @TempDir
    Path folder;

    private Path file(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content);
    }

    private Path model(Model model) {
        ModelFiles.write(model, folder.resolve("model.json"));
        return folder.resolve("model.json");
    }

    private Path simulated(Object... flags) throws IOException {
        return file(
                "events.csv",
                Run.of(Stream.concat(Stream.of("simulate", "examples/machines.yaml"), Stream.of(flags))
                                .toArray())
                        .out());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "demo",
                "serve",
                "send",
                "tail",
                "model",
                "model check",
                "model put",
                "model list",
                "model get",
                "model rollback",
                "model delete",
                "decode",
                "classify",
                "train",
                "simulate",
                "infer",
                "independent",
                "denoise"
            })
    void everyCommandHasHelpWithAnExample(String command) {
        assertThat(Run.of((Object[]) (command + " --help").split(" ", -1)).lines())
                .contains("Example:")
                .anyMatch(line -> line.startsWith("  trellis " + command));
    }

    @Test
    void timesThatLookLikeSecondsGetANoteUnlessTheUnitIsGiven() throws IOException {
        Path events = file("seconds.csv", "time,colour\n1700000000,red\n");
        assertThat(Run.of("decode", "examples/boxes.yaml", events).err()).contains("--time-format s");
        Run told = Run.of("decode", "examples/boxes.yaml", events, "--time-format", "s");
        assertThat(told.column("time")).containsExactly("1700000000000");
        assertThat(told.err()).isEmpty();
    }

    @Test
    void aSpreadsheetsTotalsAreNamedAndNotDecodedButAKeyMayHaveThatName() throws IOException {
        Run totals = Run.of("decode", "examples/nile.yaml", file("a.csv", "key,flow\nk,900\nk,800\nTotal,1700\n,\n"));
        assertThat(totals.err()).contains("line 4: the last row looks like a spreadsheet's totals");
        assertThat(totals.out()).hasLineCount(3);
        assertThat(Run.of("decode", "examples/nile.yaml", file("b.csv", "key,flow\ntotal,900\ntotal,800\n"))
                        .column("key"))
                .containsExactly("total", "total");
    }

    @Test
    void aCostForAClassThatWasNeverLearnedGetsANote() throws IOException {
        Path model = file(
                "costs.yaml", Files.readString(Path.of("examples/payments.yaml")) + "costs: {Fraud: {honest: 20}}");
        assertThat(Run.of("classify", model, "examples/payments.csv").err())
                .containsPattern("costs name .?Fraud.?, but the classes are");
    }

    @Test
    void mistakesGetOneLineAndTheRightStatus() {
        assertThat(Run.of("decode", "examples/nile.yaml", "nowhere.csv"))
                .isEqualTo(new Run(1, "", "trellis: nowhere.csv: no such file or folder\n"));
        assertThat(Run.of("decode", "examples/payments.yaml", "examples/nile.csv")
                        .err())
                .contains("is of kind classifier, but this needs kind hmm")
                .hasLineCount(1);
        assertThat(Run.of("tail", "x", "--schema-registry-usr", "me:secret").err())
                .doesNotContain("secret");
        assertThat(Stream.of(
                                Run.of(),
                                Run.of("decode"),
                                Run.of("train", "examples/nile.csv", "--states", "5..2", "-o", "x.yaml"),
                                Run.of("serve", "--threads", "0"))
                        .map(Run::status))
                .containsOnly(2);
    }

    @Test
    void decodeKeepsInputOrderAndNamesRefusedRows() throws IOException {
        Run run = Run.with(
                "key,x,label\nquiet,a,s0\n=1+1,b,s0\n=1+1,c,\n\n=1+1,b,s1\n",
                Map.of(),
                "decode",
                model(Samples.two("")),
                "-");
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err())
                .contains(
                        "standard input, line 4: the model gives these values probability zero",
                        "Accuracy 0.6667: 2 of 3");
        assertThat(run.out().lines().map(line -> line.replaceFirst("true.*", "")))
                .endsWith("quiet,0,,s0,", "'=1+1,0,,s1,", "'=1+1,1,,s1,");
    }

    @Test
    void rowsThatWaitBehindAQuietKeyComeBackFromDisk() throws IOException {
        Path busy = simulated("--events", 300_000, "--keys", 3, "--no-labels");
        List<String> alone = Run.of("decode", "examples/machines.yaml", busy).lines();
        List<String> behind = Run.of(
                        "decode",
                        "examples/machines.yaml",
                        file("behind.csv", Files.readString(busy).replaceFirst("\n", "\nquiet,50,1,0\n")))
                .lines();
        assertThat(behind.get(1)).startsWith("quiet,0,");
        assertThat(behind.subList(2, behind.size()).equals(alone.subList(1, alone.size())))
                .isTrue();
    }

    @Test
    void smoothingAddsThePosteriorGivenTheWholeSequence() {
        Run run = Run.of("decode", "--smooth", "examples/boxes.yaml", "examples/boxes.csv", "--output", "jsonl");
        // Li Hang's alpha times beta for the first draw, over the sequence's probability.
        assertThat(run.json().get(0).path("p:box3").asDouble()).isCloseTo(0.28 * 0.2277 / 0.130218, within(1e-9));
        assertThat(run.json().get(2).path("smoothedProbability").asDouble())
                .isCloseTo(run.json().get(2).path("filteredProbability").asDouble(), within(1e-15));
    }

    @Test
    void aLearnedClassifierLoadsAgainAndKeepsLearning() throws IOException {
        List<String> rows = Files.readAllLines(Path.of("examples/payments.csv"));
        Path first = file("first.csv", String.join("\n", rows.subList(0, 201)));
        Path second = file("second.csv", rows.get(0) + "\n" + String.join("\n", rows.subList(201, 401)));
        Run whole = Run.of("classify", "examples/payments.yaml", "examples/payments.csv");
        assertThat(whole.lines()).startsWith("key,index,class,p:fraud,p:honest", ",0,,,");
        assertThat(whole.err()).contains("on 400 labelled rows", "label \\ class");
        Run.of("classify", "examples/payments.yaml", first, "-o", folder.resolve("half.yaml"))
                .lines();
        assertThat(Run.of("classify", folder.resolve("half.yaml"), second).column("class"))
                .isEqualTo(whole.column("class").subList(200, 400))
                .isEqualTo(Run.of("classify", "examples/payments.yaml", second, "--train", first)
                        .column("class"));
    }

    @Test
    void trainingFromNothingPicksTypesAndStatesAndIsReproducible() throws IOException {
        Path events = simulated("--events", 6000, "--keys", 10, "--no-labels");
        Run run = Run.of("train", events, "--restarts", 3, "-o", folder.resolve("fit.yaml"));
        assertThat(run.err())
                .contains("temperature: gaussian", "errors: negativeBinomial")
                .containsPattern("\n4 .* <- chosen");
        Run.of(
                        "train",
                        events,
                        "--states",
                        4,
                        "--restarts",
                        3,
                        "--threads",
                        1,
                        "--for",
                        "fit",
                        "-o",
                        folder.resolve("again.json"))
                .lines();
        assertThat(ModelFiles.read(folder.resolve("again.json")).version())
                .isEqualTo(ModelFiles.read(folder.resolve("fit.yaml")).version());
    }

    @Test
    void labelsNameTheStatesAndLeaveNothingImpossible() throws IOException {
        Run.of(
                        "train",
                        file("tagged.csv", "word,label\nthe,DET\ndog,NOUN\nthe,DET\ncat,NOUN\n"),
                        "-o",
                        folder.resolve("tags.yaml"))
                .lines();
        assertThat(Run.of("decode", folder.resolve("tags.yaml"), file("new.csv", "word\ndog\ncat\ndog\n"))
                        .column("decoded"))
                .contains("NOUN");
        Hmm hmm = ModelFiles.read(folder.resolve("tags.yaml")).hmm();
        assertThat(hmm.states()).containsExactly("DET", "NOUN");
        assertThat(Stream.of(hmm.transitions(), hmm.features().get(0).table("probabilities"))
                        .flatMap(Stream::of)
                        .flatMapToDouble(Arrays::stream))
                .allMatch(p -> p > 0);
    }

    @Test
    void aFewLabelsAreEnoughToNameTheStates() throws IOException {
        List<String> rows = Files.readAllLines(simulated("--events", 4000, "--keys", 4));
        Path partly = file(
                "partly.csv",
                IntStream.range(0, rows.size())
                        .mapToObj(i -> i % 17 == 0 ? rows.get(i) : rows.get(i).replaceFirst("[a-z]+$", ""))
                        .collect(Collectors.joining("\n")));
        Run.of("train", partly, "--components", 2, "--restarts", 2, "-o", folder.resolve("fit.yaml"))
                .lines();
        assertThat(Run.of("decode", folder.resolve("fit.yaml"), folder.resolve("events.csv"))
                        .err())
                .containsPattern("Accuracy 0\\.9");
    }

    @Test
    void networksAnswerAndImpossibleEvidenceIsRefused() throws IOException {
        assertThat(Run.of("independent", "examples/pump-faults.yaml", "bearing,seal", "filter")
                        .lines())
                .containsExactly("independent");
        assertThat(Run.of("independent", "examples/pump-faults.yaml", "seal", "filter", "--given", "pressure")
                        .lines())
                .containsExactly("dependent", "seal -> flow <- filter");
        Run run = Run.of(
                "infer",
                file("lawn.bif", NetworkFilesTest.BIF),
                file("seen.csv", "rain,the tap,grass\nyes,on,dry\n,,\n"),
                "--query",
                "rain");
        assertThat(run.err()).contains("line 2: the network gives this evidence probability zero");
        assertThat(Run.of("infer", folder.resolve("lawn.bif"), file("seen.csv", "id,rain\n1,\n"), "--query", "rain")
                        .json()
                        .get(0)
                        .at("/marginals/rain/yes")
                        .asDouble())
                .isCloseTo(0.2, within(1e-12));
    }

    @Test
    void aFlagBeatsAVariableWhichBeatsTheFile() throws IOException {
        Path config = file("trellis.yaml", "name: file name\nbootstrapServer: 127.0.0.1:1");
        assertThat(Run.of("tail", "x", "--config", config).err()).contains("--name is part of topic names");
        assertThat(Run.with(
                                "",
                                Map.of("TRELLIS_NAME", "fine", "TRELLIS_BOOTSTRAP_SERVER", "no port"),
                                "tail",
                                "x",
                                "--config",
                                config)
                        .err())
                .contains("Kafka at no port");
        assertThat(Run.with(
                                "",
                                Map.of("TRELLIS_BOOTSTRAP_SERVER", "no port"),
                                "tail",
                                "x",
                                "--config",
                                config,
                                "--name",
                                "fine",
                                "--bootstrap-server",
                                "flag")
                        .err())
                .contains("Kafka at flag");
        assertThat(Run.of("tail", "x", "--config", file("typo.yaml", "prot: 1")).err())
                .contains("typo.yaml, line 1: prot: unknown key");
    }
}
