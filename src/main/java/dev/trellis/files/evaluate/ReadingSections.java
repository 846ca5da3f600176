package dev.trellis.files.evaluate;

import dev.trellis.event.Event;
import dev.trellis.files.run.DecodedRow;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The report's two sections about an HMM's readings: over time, and in each state. */
record ReadingSections(Score score, Hmm hmm, Readings readings) {
    Html html() {
        return Html.of(
                """
                <section><h2>%s: readings over their decoded states</h2>
                <p class="muted">%s%s</p><p class="legend">%s</p>%s</section>
                <section><h2>%1$s: each state's fit</h2>
                <p class="muted">Bars are the readings decoded to a state, and the line is what the model expects of it. \
                A chart may leave out the lowest and highest 0.5%% of up to %d sampled readings.%3$s%s</p>
                <div class="states">%s</div></section>
                """,
                score.name(),
                eventsShown(),
                leftOut(
                        "Fields",
                        Field.names(hmm.layout().slots()),
                        readings.fields().size()),
                legend(),
                Html.join(readings.traces().entrySet().stream().map(key -> traces(key.getKey(), key.getValue()))),
                Readings.SAMPLED,
                leftOut("States", hmm.states(), readings.samples().size()),
                Html.join(IntStream.range(0, readings.samples().size()).mapToObj(this::fits)));
    }

    private String eventsShown() {
        long shown = readings.traces().values().stream()
                .mapToLong(kept -> kept.rows.size())
                .sum();
        return shown == score.events()
                ? "All " + shown + " events are drawn."
                : "Drawn are up to " + Readings.POINTS + " events from the start of up to " + Readings.KEYS
                        + " keys. The other " + (score.events() - shown) + " of " + score.events()
                        + " events are left out.";
    }

    private static String leftOut(String what, List<String> all, int shown) {
        return shown == all.size() ? "" : " " + what + " left out: " + Text.list(all.subList(shown, all.size())) + ".";
    }

    private Html legend() {
        return Html.join(readings.traces().values().stream()
                .flatMap(kept -> kept.rows.stream())
                .map(DecodedRow::decoded)
                .distinct()
                .sorted()
                .map(state -> Html.of("<span>%s</span>", named(state))));
    }

    private Html named(int state) {
        return Html.of(
                "<i style=\"background:%s\"></i>%s",
                Charts.colour(state), hmm.states().get(state));
    }

    private Html traces(String key, Readings.Kept kept) {
        boolean timed = kept.rows.stream().allMatch(row -> row.time() != Event.NO_TIME);
        // Rows come in input order, which a model with a grace period does not decode them in.
        List<DecodedRow> rows = timed
                ? kept.rows.stream()
                        .sorted(Comparator.comparingLong(DecodedRow::time))
                        .toList()
                : kept.rows;
        return Html.of(
                "<h3>%s <span>%d of %d events, evenly spaced</span></h3>%s%s",
                key.isEmpty() ? "The sequence" : key,
                rows.size(),
                kept.total,
                Html.join(IntStream.range(0, readings.fields().size())
                        .mapToObj(field ->
                                Charts.trace(rows, field, readings.fields().get(field), hmm.states()))),
                timed
                        ? Charts.axis(time(rows.get(0)), time(rows.get(rows.size() - 1)))
                        : Charts.axis("event 1", "event " + rows.size()));
    }

    private static String time(DecodedRow row) {
        return Instant.ofEpochMilli(row.time()).toString();
    }

    private Html fits(int state) {
        long total = readings.samples().get(state).total;
        return Html.of(
                "<div><h3>%s <span>%d events</span></h3><div class=\"fits\">%s</div></div>",
                named(state),
                total,
                total == 0
                        ? Html.EMPTY
                        : Html.join(IntStream.range(0, readings.fields().size()).mapToObj(field -> fit(state, field))));
    }

    private Html fit(int state, int index) {
        Field field = readings.fields().get(index);
        Histogram.Marginal model = Histogram.Marginal.of(hmm, index, state);
        double[] values = readings.samples().get(state).rows.stream()
                .mapToDouble(row -> row.kept()[index])
                .filter(Double::isFinite)
                .sorted()
                .toArray();
        if (values.length == 0 || !model.exists()) {
            return Html.of(
                    "<p class=\"muted\">%s: %s</p>",
                    field.name(),
                    values.length == 0 ? "no readings" : "not drawn, as the model has no distribution for it alone");
        }
        return Charts.fit(Histogram.of(values, model), field, state);
    }
}
