package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Segment;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.Work;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.hmm.Forecast;
import dev.trellis.model.HmmSettings;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies events to a key's sequence, in the order given, and publishes what follows from them. */
final class Stepper {

    private final HmmSettings settings;
    private final ResultSink results;
    private final ModelMonitor monitor;
    private final Lessons lessons;
    private final boolean beliefs;
    private final boolean changes;
    private final boolean decoded;
    private final Forecast forecast;
    private Workspace workspace;

    // The belief that is owed: a batch publishes one for all its rows.
    private int count;
    private double surprise;
    private List<String> ignored = List.of();
    private @Nullable Origin origin;

    /** Hears of a sequence's events, for online learning. */
    interface Lessons {
        Lessons NONE = new Lessons() {};

        /** The decoder is about to take an event, which may turn out to be impossible. */
        default void before(KeyState keyState, Decoder decoder) {
            keyState.block = null;
        }

        default void after(KeyState keyState, Row row, @Nullable String label) {}

        default void ending(KeyState keyState) {}
    }

    Stepper(String model, HmmSettings settings, ResultSink results, Lessons lessons, Workspace workspace) {
        this.settings = settings;
        this.results = results;
        this.lessons = lessons;
        this.workspace = workspace;
        forecast = new Forecast(workspace.hmm(), settings.forecast(), settings.learn() == null);
        monitor = results.monitor(model);
        beliefs = settings.publish().contains(HmmSettings.BELIEFS);
        changes = settings.publish().contains(HmmSettings.CHANGES);
        decoded = settings.publish().contains(HmmSettings.DECODED);
    }

    Workspace workspace() {
        return workspace;
    }

    /** How many beliefs one record or deadline has time for. */
    int mostBeliefs() {
        return Work.fitting(beliefs ? (double) forecast.work() : 0);
    }

    void use(Workspace newer) {
        workspace = newer;
    }

    /**
     * Takes one event. Its belief is owed until {@link #believe}.
     *
     * @throws BadEvent if it is impossible
     */
    void apply(Subject subject, KeyState keyState, Event event, Row row, Origin from) {
        long time = event.timeOr(from.timestamp());
        Decoder decoder = keyState.decoder;
        boolean fits = decoder != null && follows(subject, keyState, decoder);
        if (decoder == null || !fits || !step(keyState, decoder, row, time)) {
            if (!workspace.canStart(row.numbers())) {
                throw new BadEvent(
                        Reason.IMPOSSIBLE,
                        "the model gives these values probability zero, both here and at the start of a sequence");
            }
            finish(subject, keyState, fits ? "impossible" : "model_changed");
            decoder = new Decoder(workspace);
            keyState.decoder = decoder;
            keyState.sequence = from.id();
            step(keyState, decoder, row, time);
        }
        lessons.after(keyState, row, event.label());
        keyState.version = subject.version();
        keyState.time = time;
        keyState.appliedTime = Math.max(keyState.appliedTime, event.time());
        note(subject, keyState, decoder, row, from);
    }

    private boolean step(KeyState keyState, Decoder decoder, Row row, long time) {
        lessons.before(keyState, decoder);
        decoder.setMaxLag(settings.maxLag());
        return decoder.observe(row.numbers(), 0, time);
    }

    /** Moves a sequence to the present model, if that has the same state names. */
    private boolean follows(Subject subject, KeyState keyState, Decoder decoder) {
        if (decoder.hmm().equals(workspace.hmm())) {
            return true;
        }
        List<String> before = decoder.hmm().states();
        List<String> now = workspace.hmm().states();
        if (!before.equals(now) && !Set.copyOf(before).equals(Set.copyOf(now))) {
            return false;
        }
        publish(subject, keyState, decoder, decoder.decidedLazily(), null);
        decoder.moveTo(workspace);
        keyState.block = before.equals(now) ? keyState.block : null;
        return true;
    }

    private void note(Subject subject, KeyState keyState, Decoder decoder, Row row, Origin from) {
        double own = decoder.surprise();
        count++;
        surprise += own;
        origin = from;
        ignored = ignored.isEmpty()
                ? row.ignored()
                : Stream.concat(ignored.stream(), row.ignored().stream())
                        .distinct()
                        .toList();
        monitor.applied(row.ignored().size());
        monitor.surprised(own);

        int leader = decoder.state();
        String state = decoder.hmm().states().get(leader);
        if (!state.equals(keyState.state)) {
            monitor.moved(keyState.state, state);
            keyState.state = state;
        }
        if (decoder.probability(leader) >= settings.confidence() && !state.equals(keyState.announced)) {
            if (changes) {
                results.publish(new Result.Change(
                        subject,
                        keyState.sequence,
                        decoder.length() - 1,
                        keyState.time,
                        state,
                        keyState.announced,
                        decoder.probability(leader)));
            }
            monitor.announced();
            keyState.announced = state;
        }
    }

    /** Publishes the belief that is owed, if one is. */
    void believe(Subject subject, KeyState keyState) {
        Decoder decoder = keyState.decoder;
        if (beliefs && decoder != null && origin != null) {
            List<String> states = decoder.hmm().states();
            int leader = decoder.state();
            results.publish(new Result.Belief(
                    subject,
                    keyState.sequence,
                    decoder.length() - 1,
                    keyState.time,
                    states.get(leader),
                    decoder.probability(leader),
                    decoder.top(settings.top()),
                    states.get(decoder.pathState()),
                    decoder.pathLogProbability(),
                    decoder.logLikelihood(),
                    surprise,
                    ignored,
                    count,
                    settings.forecast() == 0 ? null : forecast.of(decoder, settings.top()),
                    origin));
        }
        count = 0;
        surprise = 0;
        ignored = List.of();
        origin = null;
    }

    /** Publishes what has been decided. */
    void decide(Subject subject, KeyState keyState) {
        Decoder decoder = keyState.decoder;
        if (decoder != null) {
            publish(subject, keyState, decoder, results.urgent() ? decoder.decided() : decoder.decidedLazily(), null);
        }
    }

    /** Ends the sequence, if there is one, and publishes its tail. */
    void finish(Subject subject, KeyState keyState, String why) {
        Decoder decoder = keyState.decoder;
        if (decoder != null) {
            lessons.ending(keyState);
            publish(
                    new Subject(subject.key(), subject.model(), keyState.version),
                    keyState,
                    decoder,
                    decoder.finish(),
                    why);
            monitor.moved(keyState.state, null);
        }
        keyState.decoder = null;
        keyState.block = null;
        keyState.state = null;
        keyState.announced = null;
    }

    private void publish(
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
}
