package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.event.BadEvent;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Segment;
import dev.trellis.internal.Work;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.hmm.Forecast;
import dev.trellis.model.HmmSettings;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The publish stage: turns a decoder's state into beliefs, changes and decoded runs, and reports to the monitor. */
final class SequencePublisher {
    private final HmmSettings settings;
    private final ResultSink results;
    private final ModelMonitor monitor;
    private final boolean beliefs;
    private final boolean changes;
    private final boolean decoded;
    private final Forecast forecast;

    // The steps since the last belief. One belief can cover several steps, such as all the rows of a batch.
    private int pendingSteps;
    private double pendingSurprise;
    private List<String> pendingIgnored = List.of();
    private @Nullable Origin pendingOrigin;

    SequencePublisher(String model, Hmm hmm, HmmSettings settings, ResultSink results) {
        this.settings = settings;
        this.results = results;
        forecast = new Forecast(hmm, settings.forecast(), settings.learn() == null);
        monitor = results.monitor(model);
        beliefs = settings.publish().contains(HmmSettings.BELIEFS);
        changes = settings.publish().contains(HmmSettings.CHANGES);
        decoded = settings.publish().contains(HmmSettings.DECODED);
    }

    /** How many beliefs, with their forecasts, fit into the work allowed for one record or deadline. */
    int maxBeliefs() {
        return Work.fitting(beliefs ? (double) forecast.work() : 0);
    }

    /** Adds a step to the next belief, and publishes a change of state if the step caused one. */
    void recordStep(Subject subject, KeyState keyState, Decoder decoder, Row row, Origin origin) {
        double surprise = decoder.surprise();
        pendingSteps++;
        pendingSurprise += surprise;
        pendingOrigin = origin;
        pendingIgnored = union(union(pendingIgnored, row.ignored()), decoder.outliers());
        monitor.applied(row.ignored().size() + decoder.outliers().size());
        monitor.surprised(surprise);
        monitor.stepped(keyState.sequence, origin, decoder.lastRow(row), decoder.lastGap());
        publishChange(subject, keyState, decoder);
    }

    private static List<String> union(List<String> some, List<String> others) {
        return some.isEmpty()
                ? others
                : others.isEmpty()
                        ? some
                        : Stream.concat(some.stream(), others.stream())
                                .distinct()
                                .toList();
    }

    private void publishChange(Subject subject, KeyState keyState, Decoder decoder) {
        int best = decoder.state();
        String state = decoder.hmm().states().get(best);
        if (!state.equals(keyState.state)) {
            monitor.moved(keyState.state, state);
            keyState.state = state;
        }
        if (decoder.probability(best) >= settings.confidence() && !state.equals(keyState.announced)) {
            if (changes) {
                results.publish(new Result.Change(
                        subject,
                        keyState.sequence,
                        decoder.length() - 1,
                        keyState.time,
                        state,
                        keyState.announced,
                        decoder.probability(best)));
            }
            monitor.announced();
            keyState.announced = state;
            keyState.since = keyState.time;
        }
    }

    /** Publishes one belief for the steps since the last belief, if there were any. */
    void publishBelief(Subject subject, KeyState keyState) {
        Decoder decoder = keyState.decoder;
        if (beliefs && decoder != null && pendingOrigin != null) {
            results.publish(belief(subject, keyState, decoder, pendingOrigin));
        }
        pendingSteps = 0;
        pendingSurprise = 0;
        pendingIgnored = List.of();
        pendingOrigin = null;
    }

    private Result.Belief belief(Subject subject, KeyState keyState, Decoder decoder, Origin origin) {
        List<String> states = decoder.hmm().states();
        int best = decoder.state();
        return new Result.Belief(
                subject,
                keyState.sequence,
                decoder.length() - 1,
                keyState.time,
                states.get(best),
                decoder.probability(best),
                decoder.top(settings.top()),
                states.get(decoder.pathState()),
                decoder.pathLogProbability(),
                decoder.logLikelihood(),
                pendingSurprise,
                pendingIgnored,
                pendingSteps,
                settings.forecast() == 0 ? null : forecast.of(decoder, settings.top()),
                decoder.outlook(),
                origin);
    }

    /** Publishes the part of the Viterbi path that has become final. */
    void publishDecided(Subject subject, KeyState keyState) {
        Decoder decoder = keyState.decoder;
        if (decoder != null) {
            publishRuns(
                    subject, keyState, decoder, results.urgent() ? decoder.decided() : decoder.decidedLazily(), null);
        }
    }

    /** Publishes the rest of the path, under the version of the model that took the sequence's last step. */
    void publishEnd(Subject subject, KeyState keyState, Decoder decoder, String cause) {
        Subject lastVersion = new Subject(subject.key(), subject.model(), keyState.version);
        publishRuns(lastVersion, keyState, decoder, decoder.finish(), cause);
        monitor.moved(keyState.state, null);
    }

    /** Publishes segments of the path. The last one carries {@code closed}, the cause of the sequence's end. */
    void publishRuns(
            Subject subject, KeyState keyState, Decoder decoder, List<Segment> segments, @Nullable String closed) {
        for (int i = 0; i < segments.size(); i++) {
            Segment run = segments.get(i);
            if (run.to() >= run.from()) {
                monitor.decided(decoder.length() - 1 - run.from(), run.exact());
            }
            if (decoded) {
                results.publish(new Result.Run(
                        subject,
                        keyState.sequence,
                        decoder.hmm().states().get(run.state()),
                        run.from(),
                        run.to(),
                        run.since(),
                        run.sinceIndex(),
                        run.exact(),
                        i == segments.size() - 1 ? closed : null));
            }
        }
    }

    void publishRejection(Subject subject, BadEvent bad, Origin origin) {
        results.publish(new Result.Rejection(subject.key(), subject.model(), bad.reason(), bad.getMessage(), origin));
    }
}
