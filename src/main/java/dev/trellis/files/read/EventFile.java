package dev.trellis.files.read;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.BadEvent;
import dev.trellis.event.UserError;
import dev.trellis.event.Values;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import dev.trellis.internal.train.FieldGuess;
import dev.trellis.model.Definition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.service.wire.TimeReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** A CSV or JSON Lines file of events, read once from start to end. */
public final class EventFile {
    private static final int SAMPLE_CHARACTERS = 1 << 16;
    private static final int SAMPLE_ROWS = 1000;

    private final String name;
    private final FileOptions options;
    private final Refusals refusals;
    private final RowSource table;
    private final ArrayDeque<RowSource.Line> sample = new ArrayDeque<>();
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
     */
    public record Needs(@Nullable List<Field> fields, boolean everyField, boolean sequences, boolean inOrder) {
        public static Needs of(Definition model) {
            return new Needs(
                    model.fields(),
                    model.expectsEveryField(),
                    model instanceof HmmDefinition,
                    model instanceof HmmDefinition hmm && hmm.settings().grace().isZero());
        }
    }

    /** Reads the start of the input, which the caller closes. */
    public EventFile(InputStream in, String name, FileOptions options, Needs needs, Refusals refusals) {
        this.name = name;
        this.options = options;
        this.needs = needs;
        this.refusals = refusals;
        table = guarded(() -> open(in));
        guarded(this::readSample);
        fields = needs.fields == null ? guarded(this::everyColumn) : needs.fields;
        shaper = guarded(() -> new RowShaper(fields, options, decimal(), needs));
        Columns header = table.header();
        if (header != null) {
            requireColumns(header);
            noteUnusedColumns(header);
        }
    }

    public String name() {
        return name;
    }

    /** The fields of its events. Where no model gave them, they are numbers or text by the look of the first rows. */
    public List<Field> fields() {
        return fields;
    }

    /** Says which columns go unread, where one of them may well be the key or a misspelt variable. */
    private void noteUnusedColumns(Columns header) {
        Headers headers = new Headers(options, fields);
        List<String> unused = header.names().stream()
                .filter(headers.wanted().negate())
                .filter(column -> !column.isBlank() && !headers.isLeftOut(column))
                .toList();
        boolean keyless = needs.sequences && headers.find(header).special()[0] < 0;
        if (!unused.isEmpty() && (keyless || !needs.everyField)) {
            note("these columns are not read: " + Text.list(unused)
                    + (keyless ? ". The file is one sequence, unless --key-column names one of them" : ""));
        }
    }

    /** Prints a remark about the file, without refusing any row. */
    public void note(String text) {
        refusals.note(name, text);
    }

    public void refuse(long rowLine, String cause) {
        refusals.add(name, rowLine, cause);
    }

    private RowSource open(InputStream in) throws IOException {
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : options.encoding();
        BoundedLines lines = new BoundedLines(new InputStreamReader(bytes, charset.newDecoder()));
        BufferedReader text = new BufferedReader(lines);
        CharBuffer start = CharBuffer.allocate(SAMPLE_CHARACTERS);
        text.mark(SAMPLE_CHARACTERS + 1);
        start.limit(IOUtils.read(text, start.array()));
        text.reset();
        String opening = start.toString().stripLeading();
        if (opening.indexOf('\0') >= 0) {
            throw new UserError("this is not " + charset
                    + " text. Save it as CSV, or name its encoding, as in --encoding utf-16le");
        }
        if (opening.matches("(?s)\\[\\s*\\{.*")) {
            throw new UserError("this is one JSON array, but events come as JSON Lines, an object on each line");
        }
        return opening.startsWith("{") || opening.isEmpty()
                ? new JsonRows(text, lines::isCut)
                : new CsvRows(
                        text,
                        start.toString(),
                        new Headers(options, requireNonNullElse(needs.fields, List.of())).wanted(),
                        lines::isCut);
    }

    private boolean readSample() {
        for (RowSource.Line next; sample.size() < SAMPLE_ROWS && (next = table.next()) != null; ) {
            sample.add(next);
            line = next.number();
        }
        line = 0;
        return true;
    }

    private Stream<Values> sampled() {
        return sample.stream().flatMap(row -> Stream.ofNullable(row.values()));
    }

    private List<Field> everyColumn() {
        Columns all = new Columns(sampled()
                .map(Values::columns)
                .distinct()
                .flatMap(columns -> columns.names().stream())
                .distinct()
                .toList());
        Headers headers = new Headers(options, List.of());
        int[] special = headers.find(all).special();
        if (!all.names().isEmpty() && CsvRows.isNumbers(all.names())) {
            throw new UserError("the first row holds numbers, but it must name the columns");
        }
        headers.requireKnown(options.missing(), all.names());
        return all.names().stream()
                .filter(column -> !column.isBlank()
                        && !headers.isLeftOut(column)
                        && Arrays.stream(special).noneMatch(at -> at == all.indexOf(column)))
                .map(this::byLook)
                .toList();
    }

    private Field byLook(String column) {
        return FieldGuess.byLook(
                column,
                sampled()
                        .flatMap(row -> Stream.ofNullable(row.get(column)))
                        .map(Text::of)
                        .filter(cell -> !Decimal.isMissing(cell)),
                cell -> Decimal.POINT.reads(cell) || Decimal.COMMA.reads(cell));
    }

    /** The decimal mark as the user, the first rows or the format give it. Null leaves it to each cell. */
    private @Nullable Decimal decimal() {
        Columns header = table.header();
        if (options.decimal() != null || header == null) {
            return requireNonNullElse(options.decimal(), Decimal.POINT);
        }
        int[] positions = new Headers(
                        options, fields.stream().filter(Field::numeric).toList())
                .find(header)
                .fields();
        List<String> cells = sampled()
                .flatMap(row ->
                        Arrays.stream(positions).filter(at -> at >= 0).mapToObj(at -> String.valueOf(row.cells()[at])))
                .filter(cell -> cell.contains(",") || cell.contains("."))
                .limit(SAMPLE_ROWS)
                .toList();
        Decimal seen = Decimal.of(cells);
        boolean commas = ((CsvRows) table).hasSemicolons() && cells.stream().anyMatch(cell -> cell.contains(","));
        return seen != null ? seen : commas ? Decimal.COMMA : table.decimal();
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
        if (table.header() == null && !shaper.seen().names().isEmpty()) {
            requireColumns(shaper.seen());
        }
    }

    private @Nullable EventRow next() {
        while (true) {
            RowSource.Line row = sample.isEmpty()
                    ? guarded(() -> Optional.ofNullable(table.next())).orElse(null)
                    : sample.poll();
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
