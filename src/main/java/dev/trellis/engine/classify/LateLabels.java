package dev.trellis.engine.classify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.internal.text.Text;
import dev.trellis.model.ClassifierDefinition;
import org.jspecify.annotations.Nullable;

/** Joins events with labels that come in separate records, whichever comes first. */
final class LateLabels {
    /** Between the key and the id in a stored name. */
    static final char SEPARATOR = '\0';

    /** The largest label record whose bytes are kept, in case it is rejected later. */
    private static final int KEPT_ORIGINAL = 16_384;

    private final ModelId model;
    private final long window;
    private final @Nullable String unlabelled;
    private final int inputs;
    private final SharedClassifier classifier;
    private final Ports ports;
    private final ModelMonitor monitor;

    LateLabels(DeployedModel deployed, ClassifierDefinition definition, SharedClassifier classifier, Ports ports) {
        this.classifier = classifier;
        this.ports = ports;
        model = deployed.id();
        window = definition.labelWindow() == null ? 0 : definition.labelWindow().toMillis();
        unlabelled = definition.unlabelled();
        inputs = definition.design().inputs().stream()
                .map(input -> input.type().word() + input.fields())
                .toList()
                .hashCode();
        monitor = ports.results().monitor(model.name());
    }

    boolean isOn() {
        return window > 0;
    }

    private KeyedStore.Key key(Arrival arrival, String id) {
        return new KeyedStore.Key(
                KeyedStore.Space.KEPT_EVENT,
                model,
                requireNonNullElse(arrival.key(), "")
                        + SEPARATOR
                        + id.replace("\\", "\\\\").replace("\0", "\\0"));
    }

    /** What is kept for an id. An entry outside the label window is closed here, as a backlog may delay its deadline. */
    private @Nullable KeptEvent find(KeyedStore.Key key, Arrival arrival) {
        KeptEvent kept = ports.store().get(key, KeptEvent.CODEC);
        if (kept == null || Math.abs(arrival.recordTimestamp() - kept.recordTimestamp()) <= window) {
            return kept;
        }
        ports.deadlines().move(key, kept.deadline(), Deadlines.NEVER);
        close(key, kept);
        return null;
    }

    /** Refuses an event that comes again with another label than it has. */
    void requireNoConflict(Arrival arrival, String id, String label) {
        KeptEvent before = find(key(arrival, id), arrival);
        if (before != null
                && before.early() == null
                && before.label() != null
                && !before.label().equals(label)) {
            throw new BadEvent(Reason.CONFLICTING_LABEL, conflict(id, before.label()));
        }
    }

    /** Takes an event that has just been scored, with the label that it came with, if any. */
    void keep(Arrival arrival, String id, KeptEvent.Scored event, @Nullable String label) {
        KeyedStore.Key key = key(arrival, id);
        KeptEvent before = find(key, arrival);
        if (before != null && before.early() == null) {
            // The same event again. It may bring the label, but does not count twice.
            if (label != null && before.event() != null) {
                settle(key, before, label);
            }
            return;
        }
        if (before != null && label != null && !label.equals(before.label())) {
            before.rejectEarly(key, Reason.CONFLICTING_LABEL, conflict(id, label), ports.results());
        }
        KeptEvent kept =
                new KeptEvent(arrival.recordTimestamp(), arrival.waitStart() + window, inputs, event, null, null);
        ports.deadlines().move(key, before == null ? Deadlines.NEVER : before.deadline(), kept.deadline());
        String truth = label != null || before == null ? label : earlyLabel(key, before, event);
        if (truth == null) {
            ports.store().put(key, kept, KeptEvent.CODEC);
        } else {
            settle(key, kept, truth);
        }
    }

    /** The label that has waited for an event. It is rejected if it cannot be learned, as when the limit of classes was reached meanwhile. */
    private @Nullable String earlyLabel(KeyedStore.Key key, KeptEvent waiting, KeptEvent.Scored event) {
        try {
            classifier.requireLearnable(requireNonNull(waiting.label()), event.time());
            return waiting.label();
        } catch (BadEvent bad) {
            waiting.rejectEarly(key, bad.reason(), bad.getMessage(), ports.results());
            return null;
        }
    }

    void label(Arrival arrival, Label label) {
        classifier.requireLearnable(label.label(), Event.NO_TIME);
        KeyedStore.Key key = key(arrival, label.id());
        KeptEvent kept = find(key, arrival);
        if (kept == null) {
            byte[] bytes = arrival.origin().bytes();
            Origin origin = bytes != null && bytes.length <= KEPT_ORIGINAL
                    ? arrival.origin()
                    : arrival.origin().withoutBytes();
            KeptEvent early = new KeptEvent(
                    arrival.recordTimestamp(), arrival.waitStart() + window, inputs, null, label.label(), origin);
            ports.deadlines().move(key, Deadlines.NEVER, early.deadline());
            ports.store().put(key, early, KeptEvent.CODEC);
        } else if (kept.label() == null) {
            if (kept.inputs() != inputs) {
                throw new BadEvent(
                        Reason.UNMATCHED_LABEL,
                        "the event " + Text.quote(label.id()) + " was scored when the model had other features");
            }
            classifier.requireLearnable(
                    label.label(), requireNonNull(kept.event()).time());
            settle(key, kept, label.label());
        } else if (!kept.label().equals(label.label())) {
            throw new BadEvent(Reason.CONFLICTING_LABEL, conflict(label.id(), kept.label()));
        }
    }

    private static String conflict(String id, String label) {
        return "the event " + Text.quote(id) + " has the label " + Text.quote(label);
    }

    private void settle(KeyedStore.Key key, KeptEvent kept, String label) {
        learn(kept, label);
        ports.store().put(key, kept.settled(label), KeptEvent.CODEC);
    }

    private void learn(KeptEvent kept, String label) {
        KeptEvent.Scored event = kept.event();
        if (event != null && kept.inputs() == inputs) {
            monitor.judged(event.predicted(), label, event.probabilities().of(label));
            classifier.learn(event.example(), label, event.time());
        }
    }

    void expire(KeyedStore.Key key, long deadline) {
        KeptEvent kept = ports.store().get(key, KeptEvent.CODEC);
        if (kept != null && kept.deadline() == deadline) {
            close(key, kept);
        }
    }

    private void close(KeyedStore.Key key, KeptEvent kept) {
        kept.rejectEarly(
                key,
                Reason.UNMATCHED_LABEL,
                "no event with this key and id came within the labelWindow of the label",
                ports.results());
        if (unlabelled != null) {
            learn(kept, unlabelled);
        }
        ports.store().delete(key);
    }
}
