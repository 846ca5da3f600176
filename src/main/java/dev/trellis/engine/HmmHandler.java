package dev.trellis.engine;

import dev.trellis.event.Arrival;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Observation;
import dev.trellis.event.Origin;
import dev.trellis.event.Reason;
import dev.trellis.event.Result;
import dev.trellis.event.Subject;
import dev.trellis.feature.Field;
import dev.trellis.feature.Row;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides when each of a key's events is applied, and when its sequence ends. */
final class HmmHandler implements Handler {
    /** The largest record whose bytes are held with its event, in case that is rejected when it leaves. */
    private static final int HELD_ORIGINAL = 16_384;

    /** A record may reach its broker this many milliseconds after one that its producer stamped later. */
    private static final long IN_FLIGHT = 2000;

    private final Deployed deployed;
    private final Ports ports;
    private final Tracks tracks;
    private final Stepper stepper;
    private final HmmSettings settings;
    private final @Nullable OnlineLearning learning;
    private final List<String> fields;
    private final long grace;
    private final long inFlight;
    private final long idle;
    private final long maxFuture;

    /** A key's held events may all be applied at once, so they are no more than a batch. */
    private final int mostHeld;

    private final int mostBeliefs;

    private final @Nullable StepJournal journal;

    HmmHandler(Deployed deployed, HmmDefinition definition, Ports ports, @Nullable StepJournal journal) {
        this.journal = journal;
        HmmSettings settings = definition.settings();
        this.deployed = deployed;
        this.ports = ports;
        fields = Field.names(definition.fields());
        grace = settings.grace().toMillis();
        inFlight = Math.min(grace, IN_FLIGHT);
        idle = settings.idleTimeout() == null ? 0 : settings.idleTimeout().toMillis();
        maxFuture = settings.maxFuture().toMillis();
        this.settings = settings;
        learning = settings.learn() == null
                ? null
                : new OnlineLearning(deployed, definition.hmm(), settings.learn(), ports);
        stepper = new Stepper(
                deployed.name(),
                settings,
                ports.results(),
                learning == null ? Stepper.Lessons.NONE : learning,
                new Workspace(definition.hmm()));
        mostHeld = definition.mostRows();
        mostBeliefs = stepper.mostBeliefs();
        tracks = new Tracks(deployed.id(), ports.states());
        tracks.prefer(stepper.workspace());
    }

    @Override
    public @Nullable String home(@Nullable String key, @Nullable String id) {
        return key;
    }

    @Override
    public void observe(Arrival arrival, Observation observation) {
        if (arrival.key() == null) {
            throw new BadEvent(
                    Reason.NO_KEY, "the record has no key, and an HMM needs one to tell its sequences apart");
        }
        EachEvent.requireAffordable(observation, deployed);
        Turn turn = new Turn(tracks.key(arrival.key()));
        turn.track.scattered |= arrival.rerouted();
        turn.catchUp(arrival.stamp());
        if (observation.batch()) {
            turn.beliefsLeft = 0;
        }
        int accepted = EachEvent.of(
                arrival, observation, deployed, ports.results(), (event, origin) -> turn.admit(event, origin, arrival));
        if (accepted > 0) {
            turn.track.stamp = Math.max(turn.track.stamp, arrival.stamp());
            turn.track.clock = Math.max(turn.track.clock, arrival.clock());
        }
        if (observation.end() && (accepted > 0 || observation.events().isEmpty())) {
            turn.end("end");
        }
        turn.save();
    }

    @Override
    public boolean keeps(States.Space space) {
        return space == States.Space.SEQUENCE;
    }

    @Override
    public void expire(States.Key key, long deadline, long now) {
        Turn turn = new Turn(key);
        if (turn.track.deadline == deadline) {
            turn.track.deadline = Deadlines.NEVER;
            long latest = turn.track.held.lastWaitingSince(now - inFlight);
            turn.release(Math.max(
                    turn.track.held.lastWaitingSince(now - grace), latest == Event.NO_TIME ? latest : latest - grace));
            if (idle > 0 && turn.track.clock + idle <= now) {
                turn.end("idle");
            }
            turn.save();
        }
    }

    @Override
    public boolean unshared() {
        return learning != null && learning.unshared();
    }

    @Override
    public void tick() {
        if (learning != null) {
            learning.share();
        }
    }

    @Override
    public Model learned() {
        return learning == null
                ? deployed.model()
                : Model.of(deployed.name(), new HmmDefinition(learning.hmm(), settings));
    }

    private void takeUpLearning() {
        Hmm latest = learning == null ? null : learning.hmm();
        if (latest != null && !latest.equals(stepper.workspace().hmm())) {
            stepper.use(new Workspace(latest));
            tracks.prefer(stepper.workspace());
        }
    }

    /** The work on one key for one record or deadline. */
    private final class Turn {
        private final States.Key key;
        private final Subject subject;
        private final boolean stored;
        private final Track track;

        /** How many more events may each have a belief. The rest share one, as a batch's rows do. */
        private int beliefsLeft = mostBeliefs;

        /** The decoder that the turn began with, if the journal could note one more event of it. */
        private final @Nullable Decoder resumed;

        private final long lengthBefore;
        private final boolean scatteredBefore;
        private @Nullable Row lastRow;

        Turn(States.Key key) {
            takeUpLearning();
            this.key = key;
            subject = deployed.subject(key.name());
            Track found = ports.states().get(key, tracks);
            stored = found != null;
            track = found == null ? new Track() : found;
            resumed = journal != null && grace == 0 && track.held.isEmpty() && track.version.equals(subject.version())
                    ? track.decoder
                    : null;
            scatteredBefore = track.scattered;
            lengthBefore = resumed == null ? 0 : resumed.length();
        }

        /** Does what deadlines would have done by this timestamp, had the service kept up. For a scattered key only the deadlines themselves can tell, because earlier records may still be on their way. */
        void catchUp(long stamp) {
            if (track.scattered) {
                return;
            }
            if (!track.held.isEmpty()) {
                release(track.held.lastStampedBefore(stamp - grace));
            }
            if (idle > 0 && stored && stamp - track.stamp > idle) {
                end("idle");
            }
        }

        void admit(Event event, Origin origin, Arrival arrival) {
            Row row = stepper.workspace().hmm().read(event.values());
            if (event.timed()) {
                requireInTime(event.time(), arrival);
            }
            if (grace == 0 || !event.timed()) {
                release(Long.MAX_VALUE);
                apply(event, row, origin);
                return;
            }
            byte[] bytes = origin.bytes();
            boolean atRisk = bytes != null
                    && bytes.length <= HELD_ORIGINAL
                    && !stepper.workspace().canStart(row.numbers());
            track.held.add(event, fields, atRisk ? origin : origin.withoutBytes(), arrival);
            track.latestTime = Math.max(track.latestTime, event.time());
            release(track.scattered ? Event.NO_TIME : track.latestTime - grace);
        }

        private void requireInTime(long time, Arrival arrival) {
            if (time - arrival.stamp() > maxFuture) {
                throw new BadEvent(
                        Reason.FUTURE,
                        "its time " + Instant.ofEpochMilli(time) + " is further ahead of "
                                + Instant.ofEpochMilli(arrival.stamp()) + " than the model's maxFuture allows");
            }
            long latest = Math.max(track.appliedTime, track.latestTime);
            // A burst's records share timestamps, which then cannot tell which was written first.
            boolean overtaken = track.scattered && arrival.stamp() <= track.stamp;
            if (time < track.appliedTime || (time + grace < latest && !overtaken)) {
                throw new BadEvent(
                        Reason.LATE,
                        "its time " + Instant.ofEpochMilli(time) + " is " + (latest - time)
                                + " ms behind its key's latest event, and the model's grace of " + grace
                                + " ms is over");
            }
        }

        private void apply(Event event, Row row, Origin origin) {
            stepper.apply(subject, track, event, row, origin);
            lastRow = row;
            if (beliefsLeft > 0) {
                beliefsLeft--;
                stepper.believe(subject, track);
            }
        }

        /** Applies the held events up to a time. */
        void release(long time) {
            for (HeldEvents.Released next = track.held.release(time, mostHeld);
                    next != null;
                    next = track.held.release(time, mostHeld)) {
                try {
                    apply(
                            next.event(),
                            stepper.workspace().hmm().read(next.event().values()),
                            next.origin());
                } catch (BadEvent bad) {
                    ports.results()
                            .publish(new Result.Rejection(
                                    key.name(), deployed.name(), bad.reason(), bad.getMessage(), next.origin()));
                }
            }
        }

        void end(String why) {
            release(Long.MAX_VALUE);
            stepper.believe(subject, track);
            stepper.finish(subject, track, why);
            track.appliedTime = Event.NO_TIME;
            track.latestTime = Event.NO_TIME;
        }

        void save() {
            stepper.believe(subject, track);
            stepper.decide(subject, track);
            long due = due();
            boolean moved = due < track.deadline || (track.isEmpty() && due != track.deadline);
            if (moved) {
                ports.deadlines().move(key, track.deadline, due);
                track.deadline = due;
            }
            boolean oneStep = resumed != null && resumed.equals(track.decoder) && resumed.length() == lengthBefore + 1;
            if (journal != null && lastRow != null && oneStep && !moved && track.scattered == scatteredBefore) {
                journal.note(deployed.model(), key, track, tracks, lastRow.numbers());
            } else if (!track.isEmpty()) {
                tracks.register(track);
                ports.states().put(key, track, tracks);
            } else if (stored) {
                ports.states().delete(key);
            }
        }

        private long due() {
            long released = track.held.isEmpty() ? Deadlines.NEVER : track.held.earliestClock() + grace;
            if (!track.held.isEmpty() && track.held.firstTime() + grace <= track.latestTime) {
                // Its grace is over, and it waits only until all that was written so far has been handled.
                released = Math.min(released, track.clock + inFlight);
            }
            return idle == 0 || track.isEmpty() ? released : Math.min(released, track.clock + idle);
        }
    }
}
