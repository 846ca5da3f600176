package dev.trellis.service.wire;

import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns observations into bytes, for one thread. */
public final class ObservationWriter {
    private final ValueWriter out;
    private final boolean terse;

    public ObservationWriter(Format format, Framing framing) {
        out = ValueWriter.of(format, framing);
        terse = format == Format.JSON;
    }

    public byte[] write(Observation observation) {
        List<Event> events = observation.events();
        Event only = observation.batch() || events.isEmpty() ? null : events.get(0);
        List<Event> batch = observation.batch() ? events : null;
        try {
            out.begin(Channel.OBSERVATIONS);
            optional("model", observation.model(), out::text);
            optional("time", only == null ? null : time(only), out::integer);
            optional("id", only == null ? null : only.id(), out::text);
            optional("label", only == null ? null : only.label(), out::text);
            if (observation.end() || !terse) {
                out.field("end").flag(observation.end());
            }
            optional("values", only, event -> values(event.values()));
            optional("columns", batch, this::columns);
            column("times", batch, ObservationWriter::time, out::integer);
            column("ids", batch, Event::id, out::text);
            column("labels", batch, Event::label, out::text);
            return out.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] write(Label label) {
        try {
            out.begin(Channel.LABELS);
            optional("model", label.model(), out::text);
            out.field("id").text(label.id());
            out.field("label").text(label.label());
            return out.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Long time(Event event) {
        return event.timed() ? event.time() : null;
    }

    private <T> void optional(String field, @Nullable T value, ValueWriter.Part<T> part) throws IOException {
        if (value != null || !terse) {
            out.field(field).optional(value, part);
        }
    }

    private void values(Values values) throws IOException {
        List<String> names = values.columns().names();
        out.beginMap(names.size());
        for (int i = 0; i < names.size(); i++) {
            out.key(names.get(i)).cell(values.cells()[i]);
        }
        out.endMap();
    }

    private void columns(List<Event> events) throws IOException {
        List<String> names = events.stream()
                .map(event -> event.values().columns())
                .distinct()
                .flatMap(columns -> columns.names().stream())
                .distinct()
                .toList();
        out.beginMap(names.size());
        for (String name : names) {
            out.key(name).list(events, event -> out.cell(event.values().get(name)));
        }
        out.endMap();
    }

    private <T> void column(String field, @Nullable List<Event> batch, Getter<T> getter, ValueWriter.Part<T> part)
            throws IOException {
        boolean used = batch != null && batch.stream().anyMatch(event -> getter.get(event) != null);
        optional(
                field, used ? batch : null, events -> out.list(events, event -> out.optional(getter.get(event), part)));
    }

    private interface Getter<T> {
        @Nullable
        T get(Event event);
    }
}
