package dev.trellis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.classifier.Classifier;
import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.event.Event;
import dev.trellis.event.UserError;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Filter;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Segment;
import dev.trellis.hmm.Simulator;
import dev.trellis.hmm.Training;
import dev.trellis.hmm.train.Trainer;
import dev.trellis.model.ModelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The library as a user calls it. The Javadoc's and the library page's examples are among these. */
class LibraryTest {
    private static final Hmm BOXES =
            ModelFiles.read(Path.of("examples/boxes.yaml")).hmm();
    private static final List<Map<String, String>> BALLS = Stream.of("red", "white", "red")
            .map(colour -> Map.of("colour", colour))
            .toList();

    private final double[][] means = {{5}, {60}};
    private final double[][] transitions = {{0.95, 0.05}, {0.2, 0.8}};
    private final Feature light =
            Feature.of("gaussian", List.of("light"), Map.of("means", means, "variances", new double[][] {{4}, {400}}));
    private final Hmm hmm = Hmm.of(List.of("shut", "open"), new double[] {0.9, 0.1}, transitions, List.of(light));

    @Test
    void oneCallGivesLiHangsNumbersFromMapsAndFromArrays() {
        double[][] rows = {{0}, {1}, {0}};
        assertThat(Math.exp(BOXES.logLikelihood(BALLS))).isCloseTo(0.130218, within(1e-12));
        assertThat(BOXES.logLikelihood(rows)).isEqualTo(BOXES.logLikelihood(BALLS));
        assertThat(BOXES.viterbi(BALLS)).containsExactly(2, 2, 2).isEqualTo(BOXES.viterbi(rows));
        assertThat(BOXES.smooth(BALLS)).isDeepEqualTo(BOXES.smooth(rows));
        assertThat(BOXES.smooth(BALLS)[2])
                .containsExactly(
                        new double[] {0.04187 / 0.130218, 0.035512 / 0.130218, 0.052836 / 0.130218}, within(1e-12));
        assertThat(BOXES.fit(BALLS).logLikelihood(BALLS))
                .isCloseTo(0, within(1e-3))
                .isEqualTo(BOXES.fit(rows).logLikelihood(rows));
        assertThat(BOXES.viterbi(new double[0][])).isEmpty();
    }

    @Test
    void aModelMadeInCodeKeepsCopiesOfItsArrays() {
        means[0][0] = 1000;
        transitions[0][0] = 0;
        hmm.transitions()[1][1] = 0;
        hmm.start()[0] = 0;
        light.table("means")[1][0] = 0;
        assertThat(hmm.transitions()).isDeepEqualTo(new double[][] {{0.95, 0.05}, {0.2, 0.8}});
        assertThat(hmm.start()).containsExactly(0.9, 0.1);
        assertThat(hmm.features().get(0).table("means")).isDeepEqualTo(new double[][] {{5}, {60}});
        assertThat(hmm.viterbi(List.of(Map.of("light", 4), Map.of("light", 55))))
                .containsExactly(0, 1);
    }

    @Test
    void aFaultInCodeIsNamedAsInAFile() {
        assertThatThrownBy(() -> Hmm.of(List.of("a", "b"), new double[] {0.9, 0.3}, transitions, List.of(light)))
                .isInstanceOf(UserError.class)
                .hasMessage("the model: start: the probabilities sum to 1.2, not 1");
        assertThatThrownBy(() -> Hmm.of(List.of("a"), new double[] {1}, new double[][] {{1}}, List.of(light)))
                .hasMessageContaining("features[0].means: has 2 entries, but needs 1");
        assertThatThrownBy(() -> Feature.of("poisson", List.of("n"), Map.of("rates", new double[][] {{Double.NaN}})))
                .hasMessageContainingAll("the poisson feature: rates[0][0]", "not a number");
        assertThatThrownBy(() -> BOXES.viterbi(new double[][] {{0}, {2}}))
                .hasMessageContainingAll("event 1", "colour", "2 symbols");
        assertThatThrownBy(() -> hmm.smooth(List.of(Map.of("lihgt", 1))))
                .hasMessageContainingAll("event 0", "they name lihgt");
    }

    @Test
    void aFilterBelievesWhatADecoderDoes() {
        Filter filter = hmm.filter();
        Decoder decoder = hmm.decoder();
        filter.observe(Map.of("light", 55));
        decoder.observe(Map.of("light", 55));
        assertThat(filter.probability(1)).isEqualTo(decoder.probability(1)).isCloseTo(1, within(1e-9));
        assertThat(filter.logLikelihood()).isEqualTo(decoder.logLikelihood());
        assertThat(decoder.finish()).extracting(Segment::state).containsExactly(1);
    }

    @Test
    void aTrainerLearnsFromMapsWithAndWithoutLabels() {
        Simulator simulator = new Simulator(hmm, 1, 1);
        List<Event> drawn = Stream.generate(() -> simulator.next(0)).limit(1000).toList();
        List<Map<String, Object>> events = drawn.stream()
                .map(event -> Map.of("light", event.values().get("light")))
                .toList();
        assertThat(new Trainer().states(2).fit(List.of(events)).hmm().viterbi(events))
                .isEqualTo(hmm.viterbi(events));
        assertThat(new Trainer()
                        .labels("door")
                        .fit(List.of(drawn.stream()
                                .map(event -> Map.of("light", event.values().get("light"), "door", event.label()))
                                .toList()))
                        .hmm()
                        .states())
                .containsExactlyInAnyOrder("shut", "open");
    }

    @Test
    void aClassifierLearnsFromMaps() {
        Classifier classifier = new Classifier(Design.naive(new Input(Input.Type.TEXT, List.of("note"))));
        classifier.learn(Map.of("note", "bearing noise"), "repair");
        classifier.learn(Map.of("note", "all fine"), "leave");
        assertThat(classifier.predict(Map.of("note", "noise")).probabilities().of("repair"))
                .isCloseTo(2 / 3.0, within(1e-12));
    }

    @Test
    void baumWelchAndTrainingTakeSequences() {
        List<ObservationSequence> sequences = List.of(BOXES.sequence(BALLS));
        BaumWelch.Stop stop = new BaumWelch.Stop(5, 0);
        assertThat(new BaumWelch(sequences, ForkJoinPool.commonPool())
                        .fit(BOXES, stop)
                        .logLikelihood())
                .isGreaterThan(new Training(sequences, ForkJoinPool.commonPool())
                        .from(BOXES, stop, BaumWelch.Listener.NONE)
                        .logLikelihood())
                .isGreaterThan(BOXES.logLikelihood(BALLS));
    }
}
