package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.handler.EachEvent;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For each record or deadline: loads the key's state, passes its events to the {@link EventPipeline}, and saves it. */
public final class HmmHandler implements Handler {
    private static final int REVISITED_AT_ONCE = 1000;

    private final DeployedModel deployed;
    private final Ports ports;
    private final HmmSettings settings;
    private final @Nullable OnlineLearning learning;
    private final EventPipeline pipeline;
    private final KeyStateCodec codec;
    private final StepJournal journal;
    private final ReplayCondition replayable;
    private final StatusTable table;
    private final int maxBeliefs;

    /** In milliseconds, or 0 if sequences never time out. */
    private final long idleTimeout;

    /** The last key that {@link #revisit} has reached. */
    private @Nullable String revisited;

    public HmmHandler(DeployedModel deployed, HmmDefinition definition, Ports ports, StepJournal journal) {
        this.deployed = deployed;
        this.ports = ports;
        this.journal = journal;
        settings = definition.settings();
        idleTimeout =
                settings.idleTimeout() == null ? 0 : settings.idleTimeout().toMillis();
        learning = settings.learn() == null
                ? null
                : new OnlineLearning(deployed, definition.hmm(), settings.learn(), ports);
        pipeline = new EventPipeline(
                deployed.name(),
                definition,
                learning == null ? SequenceLearner.NONE : learning,
                ports.results(),
                ports.exchange().shared());
        maxBeliefs = pipeline.maxBeliefs();
        replayable = new ReplayCondition(definition, ports);
        boolean served = ports.results().hasTable();
        table = new StatusTable(
                deployed.id(),
                ports.store(),
                ports.results(),
                served,
                served && settings.publish().contains(HmmSettings.STATES));
        codec = new KeyStateCodec(deployed.id(), ports.store());
        codec.prefer(pipeline.workspace());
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
        KeyUpdate update = load(codec.key(arrival.key()));
        update.keyState.everRerouted |= arrival.rerouted();
        applyMissedDeadlines(update, arrival.recordTimestamp());
        boolean anyAccepted = acceptEvents(update, arrival, observation);
        if (observation.end() && (anyAccepted || observation.events().isEmpty())) {
            pipeline.end(update, "end");
        }
        save(update);
    }

    /**
     * Does what the key's deadlines would have done before this record, had there been no backlog. A rerouted key must
     * wait for the deadlines themselves, because earlier records may still be on their way.
     */
    private void applyMissedDeadlines(KeyUpdate update, long recordTimestamp) {
        if (update.keyState.everRerouted) {
            return;
        }
        pipeline.releaseByRecordTimestamp(update, recordTimestamp);
        if (idleTimeout > 0 && update.existed && recordTimestamp - update.keyState.recordTimestamp > idleTimeout) {
            pipeline.end(update, "idle");
        }
    }

    /** Returns whether any of the record's events was accepted. */
    private boolean acceptEvents(KeyUpdate update, Arrival arrival, Observation observation) {
        if (observation.batch()) {
            update.beliefsLeft = 0;
        }
        int accepted = EachEvent.of(
                arrival,
                observation,
                deployed,
                ports.results(),
                (event, origin) -> pipeline.accept(update, event, origin, arrival));
        if (accepted > 0) {
            KeyState keyState = update.keyState;
            keyState.recordTimestamp = Math.max(keyState.recordTimestamp, arrival.recordTimestamp());
            keyState.waitStart = Math.max(keyState.waitStart, arrival.waitStart());
        }
        return accepted > 0;
    }

    @Override
    public void expire(KeyedStore.Key key, long deadline, long now) {
        KeyUpdate update = load(key);
        if (update.keyState.deadline == deadline) {
            update.keyState.deadline = Deadlines.NEVER;
            pipeline.releaseByWatermark(update, now);
            if (idleTimeout > 0 && update.keyState.waitStart + idleTimeout <= now) {
                pipeline.end(update, "idle");
            }
            pipeline.alerts().checkSilence(update, now, ports.deadlines().watchedSince());
            save(update);
        }
    }

    /** Lists the keys that an earlier release or version left, and sets their deadlines, because a quiet key has no event to do so. */
    @Override
    public boolean revisit() {
        KeyedStore.Key done = new KeyedStore.Key(KeyedStore.Space.STATUS, deployed.id(), "revisited");
        String wanted = settings.publish().contains(HmmSettings.STATES) + " " + settings.silentAfter() + " "
                + settings.idleTimeout();
        StoredValue.Payload found = ports.store().get(done, KeyedStore.BYTES);
        if (found != null && Packer.text(found.bytes()).equals(wanted)) {
            return false;
        }
        List<String> keys =
                ports.store().names(KeyedStore.Space.SEQUENCE, deployed.id(), "", revisited, REVISITED_AT_ONCE);
        for (String key : keys) {
            KeyUpdate update = load(codec.key(key));
            if (!table.isCurrent(update.keyState) || nextDeadline(update.keyState) < update.keyState.deadline) {
                save(update);
            }
            revisited = key;
        }
        if (keys.size() < REVISITED_AT_ONCE) {
            ports.store().put(done, new Packer().putText(wanted));
        }
        return keys.size() == REVISITED_AT_ONCE;
    }

    private KeyUpdate load(KeyedStore.Key key) {
        useLatestFit();
        KeyUpdate update =
                new KeyUpdate(key, deployed.subject(key.name()), ports.store().get(key, codec), maxBeliefs);
        replayable.begin(update, table.isCurrent(update.keyState));
        return update;
    }

    private void useLatestFit() {
        Hmm latest = learning == null ? null : learning.hmm();
        if (latest != null && !latest.equals(pipeline.workspace().hmm())) {
            pipeline.use(new Workspace(latest));
            codec.prefer(pipeline.workspace());
        }
    }

    private void save(KeyUpdate update) {
        pipeline.flush(update);
        table.update(update);
        boolean deadlineMoved = moveDeadline(update.key, update.keyState);
        if (update.lastRow != null && replayable.holds(update, deadlineMoved)) {
            journal.append(deployed.model(), update.key, update.keyState, codec, update.lastRow);
        } else if (!update.keyState.isEmpty()) {
            codec.storeStateNames(update.keyState);
            ports.store().put(update.key, update.keyState, codec);
        } else if (update.existed) {
            ports.store().delete(update.key);
        }
    }

    private long nextDeadline(KeyState keyState) {
        long due = pipeline.nextDeadline(keyState);
        return idleTimeout == 0 || keyState.isEmpty() ? due : Math.min(due, keyState.waitStart + idleTimeout);
    }

    /** Returns whether it moved. A deadline that is too early stays, and is set again when it fires. */
    private boolean moveDeadline(KeyedStore.Key key, KeyState keyState) {
        long due = nextDeadline(keyState);
        boolean moves = due < keyState.deadline || (keyState.isEmpty() && due != keyState.deadline);
        if (moves) {
            ports.deadlines().move(key, keyState.deadline, due);
            keyState.deadline = due;
        }
        return moves;
    }

    @Override
    public boolean keeps(KeyedStore.Space space) {
        return space == KeyedStore.Space.SEQUENCE || space == KeyedStore.Space.STATUS;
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
}
