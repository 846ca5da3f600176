package dev.trellis.engine.classify;

import dev.trellis.classifier.Prediction;
import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.EachEvent;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.internal.Limits;
import dev.trellis.internal.bayes.Example;
import dev.trellis.internal.bayes.ExampleReader;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Predicts each event's class, and then learns its label if it has one. */
public final class ClassifierHandler implements Handler {
    private final DeployedModel deployed;
    private final ClassifierDefinition definition;
    private final Ports ports;
    private final ExampleReader reader;
    private final SharedClassifier classifier;
    private final ModelMonitor monitor;
    private final LateLabels late;

    public ClassifierHandler(DeployedModel deployed, ClassifierDefinition definition, Ports ports) {
        this.deployed = deployed;
        this.definition = definition;
        this.ports = ports;
        reader = new ExampleReader(definition.design());
        classifier = new SharedClassifier(deployed, definition.design(), ports);
        monitor = ports.results().monitor(deployed.name());
        late = new LateLabels(deployed, definition, classifier, ports);
    }

    /** An event and its label must reach the same partition: that of their key, or else that of their id. */
    @Override
    public @Nullable String home(@Nullable String key, @Nullable String id) {
        return !late.isOn() ? null : key != null ? key : id;
    }

    @Override
    public void observe(Arrival arrival, Observation observation) {
        IdentityHashMap<Event, Example> examples = readable(observation);
        EachEvent.requireAffordable(
                observation,
                deployed,
                () -> classifier.work(workload -> {
                    for (Event event : observation.events()) {
                        Example example = examples.get(event);
                        if (example != null) {
                            workload.add(example, event.label());
                        }
                    }
                }));
        EachEvent.of(arrival, observation, deployed, ports.results(), (event, origin) -> {
            Example example = examples.get(event);
            classify(arrival, event, example != null ? example : reader.read(event.values()), observation.batch());
        });
    }

    /** The examples of the events that can be read. */
    private IdentityHashMap<Event, Example> readable(Observation observation) {
        IdentityHashMap<Event, Example> examples =
                new IdentityHashMap<>(observation.events().size());
        for (Event event : observation.events()) {
            try {
                examples.put(event, reader.read(event.values()));
            } catch (BadEvent rejectedInItsTurn) {
                // It is read again then, so that results keep the order of the rows.
            }
        }
        return examples;
    }

    private void classify(Arrival arrival, Event event, Example example, boolean inBatch) {
        String label = event.label();
        String kept = late.isOn() ? event.id() : null;
        // One event dated far ahead would otherwise decay all other counts to nothing.
        long learnedAt = Math.min(event.timeOr(arrival.recordTimestamp()), arrival.recordTimestamp());
        if (label != null) {
            classifier.requireLearnable(label, learnedAt);
        }
        if (kept != null && inBatch && arrival.key() == null) {
            throw new BadEvent(Reason.NO_KEY, "a batch with ids needs a key, so that late labels can find its events");
        }
        if (label != null || kept != null) {
            requireStorable(example);
        }
        if (label != null && kept != null) {
            late.requireNoConflict(arrival, kept, label);
        }
        Prediction prediction = classifier.predict(example).listing(Limits.CLASSES);
        long time = event.timeOr(arrival.origin().timestamp());
        ports.results()
                .publish(new Result.Classification(
                        deployed.subject(arrival.key()),
                        event.id(),
                        time,
                        prediction.predicted(),
                        prediction.probabilities(),
                        label,
                        prediction.ignored(),
                        prediction.explanation()));
        monitor.applied(prediction.ignored().size());
        if (kept != null) {
            late.keep(
                    arrival,
                    kept,
                    new KeptEvent.Scored(example, learnedAt, prediction.predicted(), prediction.probabilities()),
                    label);
        } else if (label != null) {
            monitor.judged(
                    prediction.predicted(), label, prediction.probabilities().of(label));
            classifier.learn(example, label, learnedAt);
        }
    }

    private static void requireStorable(Example example) {
        int bytes = example.mostBytes();
        if (bytes > Limits.EXAMPLE_BYTES) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    "its words take " + bytes + " bytes; the limit for an event that is learned or kept is "
                            + Limits.EXAMPLE_BYTES);
        }
    }

    @Override
    public boolean keeps(KeyedStore.Space space) {
        return space == KeyedStore.Space.KEPT_EVENT;
    }

    @Override
    public void label(Arrival arrival, Label label) {
        if (late.isOn()) {
            late.label(arrival, label);
        } else {
            Handler.super.label(arrival, label);
        }
    }

    @Override
    public void expire(KeyedStore.Key key, long deadline, long now) {
        late.expire(key, deadline);
    }

    @Override
    public boolean unshared() {
        return classifier.unshared();
    }

    @Override
    public void tick() {
        classifier.share();
    }

    @Override
    public Model learned() {
        String lineage = deployed.lineage().equals(deployed.model().version()) ? null : deployed.lineage();
        return Model.of(deployed.name(), classifier.withTotal(total -> definition.knowing(total, lineage)));
    }

    @Override
    public void close() {
        classifier.close();
    }
}
