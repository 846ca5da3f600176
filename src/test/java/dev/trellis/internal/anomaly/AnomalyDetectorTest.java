package dev.trellis.internal.anomaly;

import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.event.Event;
import dev.trellis.hmm.Filter;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Simulator;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.anomaly.AnomalyDetector.Anomaly;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.field.Row;
import dev.trellis.support.RandomModels;
import dev.trellis.support.TimedModels;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnomalyDetectorTest {
    private static final String STICKY = "transitions: [[0.99, 0.01, 0], [0.005, 0.99, 0.005], [0.01, 0, 0.99]]";
    private static final String WEARING = "rates: [[0, 0.01, 0], [0, 0, 0.01], [0, 0, 0]], per: 1s";
    private static final String SENSORS = """
        features: [{type: gaussian, fields: [heat, shake], means: [[20, 1e-6], [58, 2e-6], [80, 4e-6]],
            variances: [[9, 1e-14], [16, 1e-13], [64, 1e-12]]},
          {type: gaussian, fields: [load], means: [[1e6], [2e6], [3e6]], variances: [[1e10], [1e10], [1e10]]}]""";
    private static final Hmm PUMP = model(STICKY + ", outliers: 0.001, " + SENSORS);

    private static Hmm model(String keys) {
        return TimedModels.model(keys).hmm();
    }

    /** One key, whose events are drawn from the model and may be tampered with. */
    private static final class Key {
        final List<Anomaly> alerts = new ArrayList<>();
        final AnomalyDetector detector;
        final Simulator simulator;
        final Filter filter;
        SurpriseHistory history;

        Key(Hmm hmm) {
            this(new Workspace(hmm), new AnomalyDetector(hmm, AnomalyDetector.USUAL_THRESHOLD), 1);
        }

        Key(Workspace workspace, AnomalyDetector detector, long seed) {
            this.detector = detector;
            simulator = new Simulator(workspace.hmm(), 1, seed);
            filter = new Filter(workspace);
            history = detector.start();
        }

        Key usual(int events) {
            for (int t = 0; t < events; t++) {
                Event event = simulator.next(0);
                take(filter.hmm().read(event.values()).numbers(), event.time(), false);
            }
            return this;
        }

        Key changed(int events, Consumer<double[]> change) {
            double[] row = new double[filter.hmm().fields().size()];
            for (int t = 0; t < events; t++) {
                simulator.next(0, row, 0);
                change.accept(row);
                take(row, Event.NO_TIME, false);
            }
            return this;
        }

        void take(double[] row, long time, boolean impossible) {
            assertThat(filter.observe(row, 0, time)).isTrue();
            Anomaly anomaly = detector.observe(history, filter, filter.lastRow(Row.of(row)), impossible);
            if (anomaly != null) {
                alerts.add(anomaly);
            }
        }
    }

    static Stream<Named<Hmm>> models() {
        Stream<Named<Hmm>> families = Stream.of(
                        "categorical",
                        "banded",
                        "gaussian",
                        "full",
                        "mixture",
                        "poisson",
                        "multinomial",
                        "bernoulli",
                        "student",
                        "gamma",
                        "negativeBinomial",
                        "vonMises")
                .map(type -> Named.of(type, RandomModels.standard(type, 5)));
        Stream<Named<Hmm>> timed = TimedModels.dynamics().map(moves -> Named.of(moves, TimedModels.ofLevel(moves)));
        Stream<Named<Hmm>> others = Stream.of(
                Named.of("outliers", PUMP),
                Named.of("absorbing", model(WEARING + ", " + SENSORS)),
                Named.of("many states", RandomModels.standard("gaussian", 128)),
                Named.of("autoregression", model(STICKY + """
                    , inputs: {before: {from: x, apply: [previous]}}, features: [{type: regression, fields: [x], given: [before],
                      intercepts: [50, 20, 90], slopes: [[0.5], [0.8], [0.1]], variances: [1, 2, 1]}]""")));
        return Stream.of(families, timed, others).flatMap(models -> models);
    }

    @ParameterizedTest
    @MethodSource("models")
    void theModelsOwnEventsRarelyRaiseAnAlert(Hmm hmm) {
        int events = 50_000;
        Workspace workspace = new Workspace(hmm);
        AnomalyDetector detector = new AnomalyDetector(hmm, AnomalyDetector.USUAL_THRESHOLD);
        for (int length : new int[] {20, 200, events}) {
            int alerts = 0;
            for (int key = 0; key < events / length; key++) {
                alerts += new Key(workspace, detector, key + 1)
                        .usual(length)
                        .alerts
                        .size();
            }
            assertThat(alerts).as("keys of %d events", length).isLessThan(events / 5000);
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.001, 0.05})
    void aSensorThatIsBrokenFromTheStartRaisesOneAlert(double outliers) {
        Key key = new Key(PUMP.withOutliers(outliers));
        assertThat(key.changed(1, row -> row[0] = -40).alerts).hasSize(1);
        assertThat(key.changed(1000, row -> row[0] = -40).alerts).hasSize(1);
        assertThat(key.alerts.get(0).fields()).containsExactly("heat");
    }

    @Test
    void eachIncidentRaisesOneAlert() {
        Key key = new Key(PUMP);
        for (int incident = 1; incident <= 3; incident++) {
            assertThat(key.usual(300).changed(20, row -> row[0] = -40).alerts).hasSize(incident);
        }
    }

    @Test
    void aWildReadingDoesNotBlindItsKey() {
        Key key = new Key(PUMP.withOutliers(0)).changed(1, row -> row[0] = 1e15).usual(300);
        assertThat(key.changed(1, row -> row[0] = -40).alerts)
                .hasSize(2)
                .allMatch(alert -> Double.isFinite(alert.score()));
    }

    @Test
    void aKeyThatIsAlwaysNoisyIsJudgedByItsOwnPast() {
        RandomGenerator random = new SplittableRandom(1);
        Consumer<double[]> noise = row -> row[2] += 3e5 * random.nextGaussian();
        Key key = new Key(PUMP);
        assertThat(key.changed(2000, noise).alerts).isNotEmpty();
        key.alerts.clear();
        assertThat(key.changed(10_000, noise).alerts).hasSizeLessThan(20);
        key.alerts.clear();
        assertThat(key.changed(1, row -> row[0] = -40).alerts).hasSize(1);
    }

    @Test
    void aStuckSensorRaisesAnAlert() {
        Key key = new Key(TimedModels.ofLevel(TimedModels.MOVES)).usual(500);
        assertThat(key.changed(300, row -> row[0] = 0).alerts).hasSize(1);
    }

    @Test
    void theWorstFieldIsNamedFirst() {
        Key key = new Key(PUMP).usual(100).changed(1, row -> {
            row[0] = -900;
            row[2] = 5e7;
        });
        assertThat(key.alerts.get(0).fields()).containsExactly("load", "heat");
    }

    @Test
    void anImpossibleEventRaisesAnAlert() {
        Key key = new Key(PUMP);
        key.take(new double[] {20, 1e-6, 1e6}, Event.NO_TIME, true);
        assertThat(key.alerts).singleElement().matches(alert -> alert.score() >= AnomalyDetector.USUAL_THRESHOLD);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7})
    void missingFieldsRaiseNoAlertAndHideNone(int missing) {
        Consumer<double[]> blank = row -> {
            for (int field = 0; field < row.length; field++) {
                row[field] = (missing >> field & 1) == 1 ? NaN : row[field];
            }
        };
        Key key = new Key(PUMP).changed(1, blank).usual(200).changed(500, blank).usual(200);
        assertThat(key.alerts).isEmpty();
        assertThat(key.changed(1, blank.andThen(row -> row[0] = -40)).alerts).hasSize(1);
    }

    @Test
    void aLongGapRaisesNoAlert() {
        Key key = new Key(model(WEARING + ", " + SENSORS));
        RandomGenerator random = new SplittableRandom(1);
        long time = 0;
        for (int t = 0; t < 60; t++) {
            time += t == 30 ? 10_000_000 : 1000;
            key.take(
                    new double[] {20 + 3 * random.nextGaussian(), 1e-6, 1e6 + 1e5 * random.nextGaussian()},
                    time,
                    false);
        }
        assertThat(key.alerts).isEmpty();
    }

    @Test
    void aKeyThatReportsSeldomRaisesNoAlert() {
        Key key = new Key(model(STICKY + ", step: 1s, " + SENSORS));
        Simulator everyStep = new Simulator(PUMP, 1, 1);
        double[] row = new double[3];
        for (long step = 0; step < 100_000; step++) {
            everyStep.next(0, row, 0);
            if (step % 200 == 0) {
                key.take(row, 1000 * step, false);
            }
        }
        assertThat(key.alerts).isEmpty();
    }

    @Test
    void aHigherThresholdRaisesNoMoreAlerts() {
        List<Integer> counts = Stream.of(1000, 100, 20, 6, 2, 1)
                .map(threshold -> {
                    RandomGenerator random = new SplittableRandom(1);
                    Key key = new Key(new Workspace(PUMP), new AnomalyDetector(PUMP, threshold), 1);
                    return key.changed(20_000, row -> row[0] += 0.05 / random.nextDouble())
                            .alerts
                            .size();
                })
                .toList();
        assertThat(counts).isSorted();
        assertThat(counts.get(0)).isLessThan(counts.get(3));
    }

    @Test
    void aStoredHistoryCarriesOnAsBefore() {
        Key kept = new Key(PUMP);
        Key stored = new Key(PUMP);
        for (int round = 0; round < 10; round++) {
            double heat = -10.0 * round;
            Stream.of(kept, stored).forEach(key -> key.usual(90).changed(3, row -> row[0] = heat));
            stored.history = SurpriseHistory.read(pack(stored).written());
        }
        assertThat(stored.alerts).isNotEmpty().isEqualTo(kept.alerts);
        assertThat(pack(stored).toBytes()).isEqualTo(pack(kept).toBytes()).hasSizeLessThan(100);
    }

    private static Packer pack(Key key) {
        Packer out = new Packer();
        key.history.write(out);
        return out;
    }

    @Test
    void theLargestModelsHaveABaseline() {
        Key key = new Key(RandomModels.standard("gaussian", 1024)).usual(200);
        assertThat(key.alerts).isEmpty();
        assertThat(key.changed(1, row -> row[2] = -40).alerts)
                .singleElement()
                .matches(alert -> alert.fields().get(0).equals("c"));
    }
}
