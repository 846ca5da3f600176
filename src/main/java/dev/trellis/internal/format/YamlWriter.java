package dev.trellis.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.YamlOutputStreamWriter;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.emitter.Emitter;
import org.snakeyaml.engine.v2.events.DocumentEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.events.StreamEndEvent;
import org.snakeyaml.engine.v2.events.StreamStartEvent;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;
import org.snakeyaml.engine.v2.serializer.Serializer;

/** Writes a document as YAML, value by value. The library's own way would first build a node for every number. */
final class YamlWriter {
    private static final DumpSettings SETTINGS = DumpSettings.builder()
            .setWidth(120)
            .setIndicatorIndent(2)
            .setIndentWithIndicator(true)
            .build();

    private final StandardRepresenter representer = new StandardRepresenter(SETTINGS);
    private final Emitter emitter;

    /** Decides how a single value is spelled and quoted. */
    private final Serializer scalars;

    private YamlWriter(Emitter emitter) {
        this.emitter = emitter;
        scalars = new Serializer(SETTINGS, event -> {
            if (event instanceof ScalarEvent) {
                emitter.emit(event);
            }
        });
    }

    static void write(Document document, OutputStream out) {
        Emitter emitter = new Emitter(SETTINGS, new YamlOutputStreamWriter(out, UTF_8) {
            @Override
            public void processIOException(IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        emitter.emit(new StreamStartEvent());
        emitter.emit(new DocumentStartEvent(false, Optional.empty(), Map.of()));
        new YamlWriter(emitter).write(document);
        emitter.emit(new DocumentEndEvent(false));
        emitter.emit(new StreamEndEvent());
    }

    private void write(Object value) {
        Object shaped = Document.shape(value);
        if (shaped instanceof Map<?, ?> map) {
            emitter.emit(new MappingStartEvent(Optional.empty(), Optional.empty(), true, style(map.values())));
            map.forEach((key, item) -> {
                write(key);
                write(item);
            });
            emitter.emit(new MappingEndEvent());
        } else if (shaped instanceof Collection<?> items) {
            emitter.emit(new SequenceStartEvent(Optional.empty(), Optional.empty(), true, style(items)));
            items.forEach(this::write);
            emitter.emit(new SequenceEndEvent());
        } else {
            scalars.serializeDocument(representer.represent(shaped));
        }
    }

    /** Single values share a line. */
    private static FlowStyle style(Collection<?> items) {
        return items.stream().map(Document::shape).anyMatch(item -> item instanceof Map || item instanceof Collection)
                ? FlowStyle.BLOCK
                : FlowStyle.FLOW;
    }
}
