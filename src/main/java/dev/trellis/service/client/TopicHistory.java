package dev.trellis.service.client;

import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Origin;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.event.Values;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import dev.trellis.internal.train.FieldGuess;
import dev.trellis.internal.train.TrainingData;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.Source;
import dev.trellis.service.wire.SourceReader;
import dev.trellis.service.wire.ValueReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads what a topic holds now, to train or evaluate on: Trellis's own observations, or the records of a source. */
public final class TopicHistory {
    private static final int SAMPLED = 1000;

    private final Cluster cluster;
    private final String topic;
    private final List<Source> sources;
    private final BiConsumer<Origin, String> refusals;
    private @Nullable String model;

    private record Keyed(String key, Observation observation) {}

    /** Takes a topic's events. It may refuse one by throwing {@link BadEvent}. */
    public interface Events {
        void accept(String key, Event event, Origin origin);
    }

    /** One reading of the topic. */
    private record Pass(
            List<Field> fields,
            boolean needsKeys,
            BiConsumer<TopicReader, Consumer<ConsumerRecord<byte[], byte[]>>> order) {
        /** Training sorts its sequences itself. */
        static Pass forTraining(List<Field> fields) {
            return new Pass(fields, true, TopicReader::readPartitionByPartition);
        }

        Keyed keyed(@Nullable String key, Observation observation) {
            if (key == null && needsKeys) {
                throw new BadEvent(Reason.NO_KEY, "the record has no key");
            }
            return new Keyed(key == null ? "" : key, observation);
        }
    }

    /**
     * Prepares to read a topic.
     *
     * @param model the name that the events must be for; null will do if they are all for one
     * @param refusals is told of each event that cannot be used, and why
     */
    public TopicHistory(
            Cluster cluster,
            String topic,
            List<Source> sources,
            @Nullable String model,
            BiConsumer<Origin, String> refusals) {
        this.cluster = cluster;
        this.topic = topic;
        this.model = model;
        this.refusals = refusals;
        List<Source> onTopic =
                sources.stream().filter(source -> source.topic().equals(topic)).toList();
        this.sources = onTopic.size() == 1
                ? onTopic
                : onTopic.stream()
                        .filter(source -> model != null && source.models().contains(model))
                        .toList();
        if (this.sources.isEmpty() && !onTopic.isEmpty()) {
            throw new UserError("several sources read " + topic + "; say with --for which model's to use");
        }
    }

    /** The fields that the first events have: each a number or text, as its values suggest. */
    public List<Field> guessFields() {
        List<Field> mapped = Field.all(
                sources.stream()
                        .flatMap(source -> source.fields().keySet().stream())
                        .distinct()
                        .toList(),
                Field.Kind.TEXT);
        if (!sources.isEmpty() && mapped.isEmpty()) {
            throw new UserError("without a start model, the source of " + topic + " must list its fields");
        }
        List<Values> sample = new ArrayList<>();
        read(
                Pass.forTraining(mapped),
                (origin, why) -> {},
                (origin, record) -> record.observation.events().stream()
                        .limit(SAMPLED - sample.size())
                        .forEach(event -> sample.add(event.values())));
        return sample.stream()
                .flatMap(values -> values.columns().names().stream())
                .distinct()
                .map(name -> FieldGuess.byLook(
                        name,
                        sample.stream()
                                .flatMap(values -> Stream.ofNullable(values.get(name)))
                                .map(Text::of)
                                .filter(cell -> !cell.isBlank()),
                        cell -> !Double.isNaN(Text.number(cell))))
                .toList();
    }

    /** Adds every event. Record timestamps order those without a time, because a key may be in several partitions. */
    public void readInto(TrainingData history) {
        Events adding = (key, event, origin) -> history.add(key, event, origin.timestamp());
        read(Pass.forTraining(history.fields()), refusals, eachEvent(adding, history::end));
    }

    /**
     * Passes on every event in the order in which the records were written, and keeps none.
     *
     * @param needsKeys whether a record without a key is refused; if not, its key is empty
     * @param ends is told of each key whose sequence a record ends
     */
    public void replay(List<Field> fields, boolean needsKeys, Events events, Consumer<String> ends) {
        read(new Pass(fields, needsKeys, TopicReader::readMerged), refusals, eachEvent(events, ends));
    }

    private BiConsumer<Origin, Keyed> eachEvent(Events events, Consumer<String> ends) {
        return (origin, record) -> {
            for (Event event : record.observation.events()) {
                try {
                    if (event.fault() != null) {
                        throw event.fault();
                    }
                    events.accept(record.key, event, origin);
                } catch (BadEvent bad) {
                    refusals.accept(origin, bad.getMessage());
                }
            }
            if (record.observation.end()) {
                ends.accept(record.key);
            }
        };
    }

    private void read(Pass pass, BiConsumer<Origin, String> faults, BiConsumer<Origin, Keyed> action) {
        ValueReader values = new ValueReader(cluster.registry(), null);
        List<SourceReader> readers = sources.stream()
                .map(source -> new SourceReader(source, cluster.registry()))
                .toList();
        String asked = model;
        try (TopicReader reader = new TopicReader(cluster, topic)) {
            pass.order.accept(reader, consumed -> {
                InputRecord record = InputRecord.of(consumed);
                try {
                    (readers.isEmpty() ? own(record, values, asked != null, pass) : mapped(record, readers, pass))
                            .forEach(keyed -> action.accept(record.origin(), keyed));
                } catch (BadEvent bad) {
                    faults.accept(record.origin(), bad.getMessage());
                }
            });
        }
    }

    private Stream<Keyed> own(InputRecord record, ValueReader values, boolean chosen, Pass pass) {
        Observation observation = values.observation(record.origin().bytes(), record.header(ValueReader.SCHEMA_HEADER));
        model = model == null ? observation.model() : model;
        if (observation.model() == null || observation.model().equals(model)) {
            return Stream.of(pass.keyed(ValueReader.key(record.key()), observation));
        }
        if (!chosen) {
            throw new UserError(topic + " holds events for " + Text.quote(String.valueOf(model)) + " and for "
                    + Text.quote(observation.model()) + "; choose with --for");
        }
        return Stream.empty();
    }

    private static Stream<Keyed> mapped(InputRecord record, List<SourceReader> readers, Pass pass) {
        return readers.stream()
                .flatMap(reader -> Stream.concat(
                        Stream.ofNullable(reader.match(record))
                                .map(match -> pass.keyed(
                                        match.key(), Observation.of(null, reader.event(match, pass.fields)))),
                        Stream.ofNullable(reader.ended(record)).map(key -> new Keyed(key, Observation.end(null)))));
    }
}
