package dev.trellis.engine;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Origin;
import dev.trellis.event.Reason;
import dev.trellis.event.Result;
import dev.trellis.event.Subject;
import dev.trellis.event.Work;
import dev.trellis.feature.Row;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Forecast;
import dev.trellis.hmm.Segment;
import dev.trellis.hmm.Workspace;
import dev.trellis.model.HmmSettings;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies events to a key's sequence, in the order given, and publishes what follows from them. */
final class Stepper {

    private final HmmSettings settings;
    private final Results results;
    private final Monitor monitor;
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
        default void before(Track track, Decoder decoder) {
            track.block = null;
        }

        default void after(Track track, Row row, @Nullable String label) {}

        default void ending(Track track) {}
    }

    Stepper(String model, HmmSettings settings, Results results, Lessons lessons, Workspace workspace) {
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
    void apply(Subject subject, Track track, Event event, Row row, Origin from) {
        long time = event.timeOr(from.timestamp());
        Decoder decoder = track.decoder;
        boolean fits = decoder != null && follows(subject, track, decoder);
        if (decoder == null || !fits || !step(track, decoder, row, time)) {
            if (!workspace.canStart(row.numbers())) {
                throw new BadEvent(
                        Reason.IMPOSSIBLE,
                        "the model gives these values probability zero, both here and at the start of a sequence");
            }
            finish(subject, track, fits ? "impossible" : "model_changed");
            decoder = new Decoder(workspace);
            track.decoder = decoder;
            track.sequence = from.id();
            step(track, decoder, row, time);
        }
        lessons.after(track, row, event.label());
        track.version = subject.version();
        track.time = time;
        track.appliedTime = Math.max(track.appliedTime, event.time());
        note(subject, track, decoder, row, from);
    }

    private boolean step(Track track, Decoder decoder, Row row, long time) {
        lessons.before(track, decoder);
        decoder.setMaxLag(settings.maxLag());
        return decoder.observe(row.numbers(), 0, time);
    }

    /** Moves a sequence to the present model, if that has the same state names. */
    private boolean follows(Subject subject, Track track, Decoder decoder) {
        if (decoder.hmm().equals(workspace.hmm())) {
            return true;
        }
        List<String> before = decoder.hmm().states();
        List<String> now = workspace.hmm().states();
        if (!before.equals(now) && !Set.copyOf(before).equals(Set.copyOf(now))) {
            return false;
        }
        publish(subject, track, decoder, decoder.decidedLazily(), null);
        decoder.moveTo(workspace);
        track.block = before.equals(now) ? track.block : null;
        return true;
    }

    private void note(Subject subject, Track track, Decoder decoder, Row row, Origin from) {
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
        if (!state.equals(track.state)) {
            monitor.moved(track.state, state);
            track.state = state;
        }
        if (decoder.probability(leader) >= settings.confidence() && !state.equals(track.announced)) {
            if (changes) {
                results.publish(new Result.Change(
                        subject,
                        track.sequence,
                        decoder.length() - 1,
                        track.time,
                        state,
                        track.announced,
                        decoder.probability(leader)));
            }
            monitor.announced();
            track.announced = state;
        }
    }

    /** Publishes the belief that is owed, if one is. */
    void believe(Subject subject, Track track) {
        Decoder decoder = track.decoder;
        if (beliefs && decoder != null && origin != null) {
            List<String> states = decoder.hmm().states();
            int leader = decoder.state();
            results.publish(new Result.Belief(
                    subject,
                    track.sequence,
                    decoder.length() - 1,
                    track.time,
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
    void decide(Subject subject, Track track) {
        Decoder decoder = track.decoder;
        if (decoder != null) {
            publish(subject, track, decoder, results.urgent() ? decoder.decided() : decoder.decidedLazily(), null);
        }
    }

    /** Ends the sequence, if there is one, and publishes its tail. */
    void finish(Subject subject, Track track, String why) {
        Decoder decoder = track.decoder;
        if (decoder != null) {
            lessons.ending(track);
            publish(new Subject(subject.key(), subject.model(), track.version), track, decoder, decoder.finish(), why);
            monitor.moved(track.state, null);
        }
        track.decoder = null;
        track.block = null;
        track.state = null;
        track.announced = null;
    }

    private void publish(
            Subject subject, Track track, Decoder decoder, List<Segment> segments, @Nullable String closed) {
        for (int i = 0; i < segments.size(); i++) {
            Segment run = segments.get(i);
            if (run.to() >= run.from()) {
                monitor.decided(decoder.length() - 1 - run.from(), run.exact());
            }
            if (decoded) {
                results.publish(new Result.Run(
                        subject,
                        track.sequence,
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
