package dev.trellis.files.read;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.BadEvent;
import dev.trellis.event.UserError;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.model.Definition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.service.wire.TimeReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A CSV or JSON Lines file of events, read once from start to end. */
public final class EventFile {
    private static final int SAMPLE_ROWS = 1000;

    private final String name;
    private final FileOptions options;
    private final Refusals refusals;
    private final RowSource table;
    private final ArrayDeque<RowSource.Line> waiting = new ArrayDeque<>();
    private final List<Field> fields;
    private final Needs needs;
    private final RowShaper shaper;
    private long line;

    /**
     * What a command needs of a file.
     *
     * @param fields the model's fields, or null to take every column as one
     * @param everyField whether a field without a column is a mistake
     * @param sequences whether keys tell sequences apart, so that a row must not lack one where others have one
     * @param inOrder whether a key's times must not run backwards
     * @param times whether the model's results depend on the times
     */
    public record Needs(
            @Nullable List<Field> fields, boolean everyField, boolean sequences, boolean inOrder, boolean times) {
        public static Needs of(Definition model) {
            return new Needs(
                    model.fields(),
                    model.expectsEveryField(),
                    model instanceof HmmDefinition,
                    model instanceof HmmDefinition hmm && hmm.settings().grace().isZero(),
                    model instanceof HmmDefinition timed && timed.hmm().usesTime());
        }
    }

    /** Reads the start of the input, which the caller closes. */
    public EventFile(InputStream in, String name, FileOptions options, Needs needs, Refusals refusals) {
        this.name = name;
        this.options = options;
        this.needs = needs;
        this.refusals = refusals;
        Headers sought = new Headers(options, requireNonNullElse(needs.fields, List.of()));
        table = guarded(() -> FileFormat.open(in, options.encoding(), sought));
        Sample sample = guarded(this::readSample);
        Columns header = table.header();
        ColumnChoice choice = guarded(() -> new ColumnChoice(sample, header, options, needs));
        fields = choice.fields();
        NumberCells numbers = guarded(() -> sample.numberCells(fields, options, table));
        shaper = guarded(() -> new RowShaper(fields, choice.options(), numbers, needs));
        if (header != null) {
            requireColumns(header);
        }
        table.notes().forEach(this::note);
        choice.notes().forEach(this::note);
    }

    public String name() {
        return name;
    }

    /** The fields of its events. Where no model gave them, they are numbers or text by the look of the first rows. */
    public List<Field> fields() {
        return fields;
    }

    /** Prints a remark about the file, without refusing any row. */
    public void note(String text) {
        refusals.note(name, text);
    }

    public void refuse(long rowLine, String cause) {
        refusals.add(name, rowLine, cause);
    }

    private Sample readSample() {
        for (RowSource.Line next; waiting.size() < SAMPLE_ROWS && (next = table.next()) != null; ) {
            waiting.add(next);
            line = next.number();
        }
        line = 0;
        return new Sample(
                waiting.stream().flatMap(row -> Stream.ofNullable(row.values())).toList());
    }

    private void requireColumns(Columns columns) {
        line = 0;
        guarded(() -> {
            new Headers(options, fields).requireAll(columns, !needs.everyField);
            return true;
        });
    }

    /** Passes every usable row to the action, and reports the others. */
    public void forEach(Consumer<EventRow> action) {
        List<EventRow> first = new ArrayList<>();
        for (EventRow row; (options.sort() || first.size() < SAMPLE_ROWS) && (row = next()) != null; ) {
            first.add(row);
        }
        if (options.sort()) {
            RowOrder.sort(first);
        } else if (needs.inOrder && RowOrder.isNewestFirst(first)) {
            throw new UserError(name + ": the rows run from newest to oldest; --sort puts them in order of time");
        }
        if (options.times().format() == null
                && !first.isEmpty()
                && TimeReader.looksLikeSeconds(first.get(0).event().time())) {
            note(
                    "its times are read as milliseconds, which puts them early in 1970; if they are seconds, give --time-format s");
        }
        first.forEach(action);
        for (EventRow row = next(); row != null; row = next()) {
            action.accept(row);
        }
        refusals.flush();
        if (table.header() == null && !shaper.seen().names().isEmpty()) {
            requireColumns(shaper.seen());
        }
    }

    private @Nullable EventRow next() {
        while (true) {
            RowSource.Line row = waiting.isEmpty()
                    ? guarded(() -> Optional.ofNullable(table.next())).orElse(null)
                    : waiting.poll();
            if (row == null) {
                return null;
            }
            line = row.number();
            try {
                if (row.values() != null) {
                    return shaper.shape(line, row.values());
                }
                refuse(line, String.valueOf(row.fault()));
            } catch (BadEvent bad) {
                refuse(line, bad.getMessage());
            } catch (UserError e) {
                throw new UserError(name + ", line " + line + ": " + e.getMessage(), e);
            }
        }
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    /** Runs a step of reading, and adds the file's name to any error. */
    private <T> T guarded(Step<T> step) {
        try {
            return step.run();
        } catch (IOException | UncheckedIOException | UserError e) {
            Throwable cause = e instanceof UserError || e.getCause() == null ? e : e.getCause();
            String why = cause instanceof CharacterCodingException
                    ? "the text is not " + options.encoding() + "; name its encoding, as in --encoding windows-1252"
                    : String.valueOf(cause.getMessage());
            throw new UserError((line == 0 ? name : name + ", after line " + line) + ": " + why, e);
        }
    }
}
