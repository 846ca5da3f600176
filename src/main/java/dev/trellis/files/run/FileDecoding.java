package dev.trellis.files.run;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Distribution;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.files.read.EventFile;
import dev.trellis.hmm.Filter;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.text.Text;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes a file's sequences and writes a row for each event, in input order. */
public final class FileDecoding implements SequenceRun.Listener, AutoCloseable {
    private static final List<String> COLUMNS = List.of(
            "key", "index", "time", "decoded", "exact", "filtered", "filteredProbability", "logLikelihood", "surprise");
    private static final List<String> FORECAST_COLUMNS = List.of("forecast", "forecastProbability");
    private static final List<String> OUTLOOK_COLUMNS = List.of("outlookProbability", "outlookExpected");
    private static final double[] NOTHING = {};

    private final EventFile file;
    private final Symbols states;
    private final RowWriter out;
    private final SequenceRun run;
    private final boolean forecasts;
    private final boolean looksOut;
    private long labelled;
    private long right;
    private long strayLabels;

    /** How many rows had a label, and how many of those were decoded as it. */
    public record Score(long labelled, long right) {}

    public FileDecoding(Model model, EventFile file, boolean smooth, Function<List<String>, RowWriter> output) {
        int forecast =
                model.as(HmmDefinition.class, HmmDefinition.KIND).settings().forecast();
        this.file = file;
        states = new Symbols(model.hmm().states());
        forecasts = forecast > 0;
        looksOut = model.hmm().hasOutlook();
        out = output.apply(header(smooth));
        int kept = forecasts || looksOut ? FORECAST_COLUMNS.size() + OUTLOOK_COLUMNS.size() : 0;
        run = new SequenceRun(model, new SequenceRun.Detail(forecasts ? 1 : 0, forecast, smooth, kept), this);
    }

    private List<String> header(boolean smooth) {
        List<String> header = new ArrayList<>(COLUMNS);
        if (smooth) {
            header.addAll(List.of("smoothed", "smoothedProbability"));
            states.names().forEach(state -> header.add("p:" + state));
        }
        if (forecasts) {
            header.addAll(FORECAST_COLUMNS);
        }
        if (looksOut) {
            header.addAll(OUTLOOK_COLUMNS);
        }
        return header;
    }

    /** Why a file's row was rejected, with the flag that may help. */
    public static String cause(Result.Rejection rejection) {
        return rejection.message() + (rejection.reason() == Reason.LATE ? "; --sort puts the rows in order" : "");
    }

    public Score run() {
        try {
            file.forEach(row -> {
                String label = row.event().label();
                run.observe(row, label == null ? DecodedRow.NO_LABEL : states.indexOf(label), Event.NO_TIME);
            });
            run.finish();
        } finally {
            out.flush();
        }
        run.unknownSymbols().forEach(file::note);
        if (strayLabels > 0) {
            file.note(strayLabels + " labels are none of the model's states (" + Text.list(states.names()) + ")");
        }
        return new Score(labelled, right);
    }

    @Override
    public double[] believed(Result.Belief belief, Row row, int label, int previousLabel) {
        Distribution forecast = belief.forecast();
        Filter.Outlook outlook = belief.outlook();
        if (forecast == null && outlook == null) {
            return NOTHING;
        }
        return new double[] {
            forecast == null ? -1 : states.indexOf(forecast.names().get(0)),
            forecast == null ? Double.NaN : forecast.values()[0],
            outlook == null ? Double.NaN : outlook.probability(),
            outlook == null ? Double.NaN : requireNonNullElse(outlook.expected(), Double.NaN)
        };
    }

    @Override
    public void rejected(long line, Result.Rejection rejection) {
        file.refuse(line, cause(rejection));
    }

    @Override
    public void decided(DecodedRow row) {
        labelled += row.label() == DecodedRow.NO_LABEL ? 0 : 1;
        strayLabels += row.label() == -1 ? 1 : 0;
        right += row.label() == row.decoded() ? 1 : 0;
        @Nullable
        Object[] cells = {
            row.key(),
            row.index(),
            row.time() == Event.NO_TIME ? null : row.time(),
            states.names().get(row.decoded()),
            row.exact(),
            states.names().get(row.filtered()),
            row.probability(),
            row.logLikelihood(),
            row.surprise()
        };
        out.write(row.smoothed().length + row.kept().length == 0 ? cells : withOptionalColumns(cells, row));
    }

    private @Nullable Object[] withOptionalColumns(@Nullable Object[] usual, DecodedRow row) {
        List<@Nullable Object> cells = new ArrayList<>(Arrays.asList(usual));
        if (row.smoothed().length > 0) {
            int best = Probabilities.argMax(row.smoothed(), states.size());
            cells.addAll(List.of(states.names().get(best), row.smoothed()[best]));
            Arrays.stream(row.smoothed()).forEach(cells::add);
        }
        double[] kept = row.kept();
        if (forecasts) {
            cells.addAll(List.of(states.names().get((int) kept[0]), kept[1]));
        }
        if (looksOut) {
            cells.add(kept[2]);
            cells.add(Double.isNaN(kept[3]) ? null : kept[3]);
        }
        return cells.toArray();
    }

    @Override
    public void close() {
        run.close();
    }
}
