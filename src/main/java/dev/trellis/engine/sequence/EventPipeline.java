package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.field.Row;
import dev.trellis.model.HmmDefinition;
import org.jspecify.annotations.Nullable;

/**
 * The stages that an HMM's event passes, in the service and in the commands alike.
 *
 * <ol>
 *   <li><b>Drop repeats.</b> {@link RecentEvents} knows an event that has been sent before.
 *   <li><b>Order.</b> {@link EventOrder} rejects an event that is out of time, and holds the others for the grace period.
 *   <li><b>Read the row.</b> {@link #readRow} turns the event's named values into the model's numbers.
 * <li><b>Step.</b> {@link SequenceDecoder} hands the row to the key's decoder. That derives the inputs, chooses the
 *       transitions by the gap, and advances the filter and Viterbi.
 *   <li><b>Publish.</b> {@link SequencePublisher} emits the change, the belief and the decoded runs, and {@link Alerts} the alerts.
 * </ol>
 *
 * <p>{@link #apply} is where an event has its final place in its sequence. The step journal stores rows, so its replay
 * enters at the step.
 */
final class EventPipeline {
    private final boolean dropsRepeats;
    private final EventOrder order;
    private final SequenceDecoder sequences;
    private final SequencePublisher publisher;
    private final Alerts alerts;

    EventPipeline(
            String model, HmmDefinition definition, SequenceLearner learner, ResultSink results, boolean dropsRepeats) {
        this.dropsRepeats = dropsRepeats;
        order = new EventOrder(definition);
        alerts = new Alerts(definition, results);
        publisher = new SequencePublisher(model, definition.hmm(), definition.settings(), results);
        sequences = new SequenceDecoder(
                new Workspace(definition.hmm()), definition.settings().maxLag(), learner, publisher);
    }

    /**
     * Takes an event as it arrives.
     *
     * @throws BadEvent if it cannot be used
     */
    void accept(KeyUpdate update, Event event, Origin origin, Arrival arrival) {
        // Read on arrival too, so that an event with a bad value is rejected at once and is never held.
        Row row = readRow(event);
        KeyState keyState = update.keyState;
        String id = dropsRepeats ? event.id() : null;
        long fingerprint = id == null ? 0 : RecentEvents.fingerprint(id, event.time(), row);
        if (id != null && keyState.recent.contains(fingerprint)) {
            throw new BadEvent(Reason.DUPLICATE, "its key has just had an event with the same id, time and values");
        }
        if (order.showsNewClock(keyState, event, arrival)) {
            end(update, "clock");
        }
        order.requireInTime(keyState, event, arrival);
        holdOrApply(update, event, row, origin, arrival);
        keyState.lateEvents = 0;
        if (id != null) {
            keyState.recent = keyState.recent.plus(fingerprint, keyState.held.size());
        }
    }

    private void holdOrApply(KeyUpdate update, Event event, Row row, Origin origin, Arrival arrival) {
        if (order.mustHold(event)) {
            boolean mayBeRejected =
                    EventOrder.canHoldBytes(origin) && !workspace().canStart(row.numbers(), event.time());
            order.hold(update.keyState, event, mayBeRejected ? origin : origin.withoutBytes(), arrival);
            release(update, order.dueByEventTime(update.keyState));
        } else {
            release(update, EventOrder.ALL);
            apply(update, event, row, origin);
        }
    }

    /** Applies the held events whose grace period had passed when a record with this timestamp was written. */
    void releaseByRecordTimestamp(KeyUpdate update, long recordTimestamp) {
        if (!update.keyState.held.isEmpty()) {
            release(update, order.dueByRecordTimestamp(update.keyState, recordTimestamp));
        }
    }

    /** Applies the held events whose grace period has passed by the input's watermark. */
    void releaseByWatermark(KeyUpdate update, long watermark) {
        release(update, order.dueByWatermark(update.keyState, watermark));
    }

    private void release(KeyUpdate update, long due) {
        for (HeldEvents.Released next = order.release(update.keyState, due);
                next != null;
                next = order.release(update.keyState, due)) {
            try {
                apply(update, next.event(), readRow(next.event()), next.origin());
            } catch (BadEvent bad) {
                publisher.publishRejection(update.subject, bad, next.origin());
            }
        }
    }

    private Row readRow(Event event) {
        return workspace().hmm().read(event.values());
    }

    /** Steps and publishes an event whose turn has come. */
    private void apply(KeyUpdate update, Event event, Row row, Origin origin) {
        step(
                update.subject,
                update.keyState,
                row,
                event.timeOr(origin.timestamp()),
                event.timed(),
                event.label(),
                origin);
        update.lastWasTimed = event.timed();
        order.applied(update.keyState, event);
        update.lastRow = row;
        if (update.beliefsLeft > 0) {
            update.beliefsLeft--;
            publisher.publishBelief(update.subject, update.keyState);
        }
    }

    private void step(
            Subject subject,
            KeyState keyState,
            Row row,
            long time,
            boolean own,
            @Nullable String label,
            Origin origin) {
        Decoder before = keyState.decoder;
        boolean sameVersion = keyState.version.equals(subject.version());
        Decoder decoder = sequences.step(subject, keyState, row, time, own, label, origin);
        publisher.recordStep(subject, keyState, decoder, row, origin);
        if (!sameVersion) {
            // Another model's surprise has another scale.
            keyState.surprises = null;
        }
        alerts.stepped(subject, keyState, decoder, row, sameVersion && before != null && !before.equals(decoder));
    }

    /** Repeats a step from the journal. It computes no belief, because a belief changes no state. */
    void replay(Subject subject, KeyState keyState, Row row, long time, boolean own) {
        step(subject, keyState, row, time, own, null, new Origin("", 0, 0, time, -1, null));
        publisher.publishDecided(subject, keyState);
    }

    /** Applies every held event, and ends the key's sequence. */
    void end(KeyUpdate update, String cause) {
        release(update, EventOrder.ALL);
        publisher.publishBelief(update.subject, update.keyState);
        sequences.end(update.subject, update.keyState, cause);
        order.reset(update.keyState);
        update.keyState.surprises = null;
        update.keyState.silent = false;
    }

    /** Publishes what is left at the end of an update: a belief for the last steps, and the runs that became final. */
    void flush(KeyUpdate update) {
        publisher.publishBelief(update.subject, update.keyState);
        publisher.publishDecided(update.subject, update.keyState);
    }

    /** When a key next has held events to release, or goes silent. */
    long nextDeadline(KeyState keyState) {
        return Math.min(order.nextDeadline(keyState), alerts.silenceDue(keyState));
    }

    Alerts alerts() {
        return alerts;
    }

    int maxBeliefs() {
        return publisher.maxBeliefs();
    }

    Workspace workspace() {
        return sequences.workspace();
    }

    /** Decodes with this model from now on. */
    void use(Workspace newer) {
        sequences.use(newer);
    }
}
