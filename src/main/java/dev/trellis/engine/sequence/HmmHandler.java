package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.EachEvent;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Row;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides when each of a key's events is applied, and when its sequence ends. */
public final class HmmHandler implements Handler {
    /** The largest record whose bytes are held with its event, in case that is rejected when it leaves. */
    private static final int HELD_ORIGINAL = 16_384;

    /** A record may reach its broker this many milliseconds after one that its producer stamped later. */
    private static final long IN_FLIGHT = 2000;

    private final DeployedModel deployed;
    private final Ports ports;
    private final KeyStateCodec codec;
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

    public HmmHandler(DeployedModel deployed, HmmDefinition definition, Ports ports, @Nullable StepJournal journal) {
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
        codec = new KeyStateCodec(deployed.id(), ports.store());
        codec.prefer(stepper.workspace());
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
        Turn turn = new Turn(codec.key(arrival.key()));
        turn.keyState.everRerouted |= arrival.rerouted();
        turn.catchUp(arrival.recordTimestamp());
        if (observation.batch()) {
            turn.beliefsLeft = 0;
        }
        int accepted = EachEvent.of(
                arrival, observation, deployed, ports.results(), (event, origin) -> turn.admit(event, origin, arrival));
        if (accepted > 0) {
            turn.keyState.recordTimestamp = Math.max(turn.keyState.recordTimestamp, arrival.recordTimestamp());
            turn.keyState.waitStart = Math.max(turn.keyState.waitStart, arrival.waitStart());
        }
        if (observation.end() && (accepted > 0 || observation.events().isEmpty())) {
            turn.end("end");
        }
        turn.save();
    }

    @Override
    public boolean keeps(KeyedStore.Space space) {
        return space == KeyedStore.Space.SEQUENCE;
    }

    @Override
    public void expire(KeyedStore.Key key, long deadline, long now) {
        Turn turn = new Turn(key);
        if (turn.keyState.deadline == deadline) {
            turn.keyState.deadline = Deadlines.NEVER;
            long latest = turn.keyState.held.lastWaitingSince(now - inFlight);
            turn.release(Math.max(
                    turn.keyState.held.lastWaitingSince(now - grace),
                    latest == Event.NO_TIME ? latest : latest - grace));
            if (idle > 0 && turn.keyState.waitStart + idle <= now) {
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
            codec.prefer(stepper.workspace());
        }
    }

    /** The work on one key for one record or deadline. */
    private final class Turn {
        private final KeyedStore.Key key;
        private final Subject subject;
        private final boolean stored;
        private final KeyState keyState;

        /** How many more events may each have a belief. The rest share one, as a batch's rows do. */
        private int beliefsLeft = mostBeliefs;

        /** The decoder that the turn began with, if the journal could note one more event of it. */
        private final @Nullable Decoder resumed;

        private final long lengthBefore;
        private final boolean reroutedBefore;
        private @Nullable Row lastRow;

        Turn(KeyedStore.Key key) {
            takeUpLearning();
            this.key = key;
            subject = deployed.subject(key.name());
            KeyState found = ports.store().get(key, codec);
            stored = found != null;
            keyState = found == null ? new KeyState() : found;
            resumed = journal != null
                            && grace == 0
                            && keyState.held.isEmpty()
                            && keyState.version.equals(subject.version())
                    ? keyState.decoder
                    : null;
            reroutedBefore = keyState.everRerouted;
            lengthBefore = resumed == null ? 0 : resumed.length();
        }

        /** Does what deadlines would have done by this timestamp, had the service kept up. For a scattered key only the deadlines themselves can tell, because earlier records may still be on their way. */
        void catchUp(long recordTimestamp) {
            if (keyState.everRerouted) {
                return;
            }
            if (!keyState.held.isEmpty()) {
                release(keyState.held.lastStampedBefore(recordTimestamp - grace));
            }
            if (idle > 0 && stored && recordTimestamp - keyState.recordTimestamp > idle) {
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
            keyState.held.add(event, fields, atRisk ? origin : origin.withoutBytes(), arrival);
            keyState.latestTime = Math.max(keyState.latestTime, event.time());
            release(keyState.everRerouted ? Event.NO_TIME : keyState.latestTime - grace);
        }

        private void requireInTime(long time, Arrival arrival) {
            if (time - arrival.recordTimestamp() > maxFuture) {
                throw new BadEvent(
                        Reason.FUTURE,
                        "its time " + Instant.ofEpochMilli(time) + " is further ahead of "
                                + Instant.ofEpochMilli(arrival.recordTimestamp())
                                + " than the model's maxFuture allows");
            }
            long latest = Math.max(keyState.appliedTime, keyState.latestTime);
            // A burst's records share timestamps, which then cannot tell which was written first.
            boolean overtaken = keyState.everRerouted && arrival.recordTimestamp() <= keyState.recordTimestamp;
            if (time < keyState.appliedTime || (time + grace < latest && !overtaken)) {
                throw new BadEvent(
                        Reason.LATE,
                        "its time " + Instant.ofEpochMilli(time) + " is " + (latest - time)
                                + " ms behind its key's latest event, and the model's grace of " + grace
                                + " ms is over");
            }
        }

        private void apply(Event event, Row row, Origin origin) {
            stepper.apply(subject, keyState, event, row, origin);
            lastRow = row;
            if (beliefsLeft > 0) {
                beliefsLeft--;
                stepper.believe(subject, keyState);
            }
        }

        /** Applies the held events up to a time. */
        void release(long time) {
            for (HeldEvents.Released next = keyState.held.release(time, mostHeld);
                    next != null;
                    next = keyState.held.release(time, mostHeld)) {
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
            stepper.believe(subject, keyState);
            stepper.finish(subject, keyState, why);
            keyState.appliedTime = Event.NO_TIME;
            keyState.latestTime = Event.NO_TIME;
        }

        void save() {
            stepper.believe(subject, keyState);
            stepper.decide(subject, keyState);
            long due = due();
            boolean moved = due < keyState.deadline || (keyState.isEmpty() && due != keyState.deadline);
            if (moved) {
                ports.deadlines().move(key, keyState.deadline, due);
                keyState.deadline = due;
            }
            boolean oneStep =
                    resumed != null && resumed.equals(keyState.decoder) && resumed.length() == lengthBefore + 1;
            if (journal != null && lastRow != null && oneStep && !moved && keyState.everRerouted == reroutedBefore) {
                journal.note(deployed.model(), key, keyState, codec, lastRow.numbers());
            } else if (!keyState.isEmpty()) {
                codec.register(keyState);
                ports.store().put(key, keyState, codec);
            } else if (stored) {
                ports.store().delete(key);
            }
        }

        private long due() {
            long released = keyState.held.isEmpty() ? Deadlines.NEVER : keyState.held.earliestWaitStart() + grace;
            if (!keyState.held.isEmpty() && keyState.held.firstTime() + grace <= keyState.latestTime) {
                // Its grace is over, and it waits only until all that was written so far has been handled.
                released = Math.min(released, keyState.waitStart + inFlight);
            }
            return idle == 0 || keyState.isEmpty() ? released : Math.min(released, keyState.waitStart + idle);
        }
    }
}
