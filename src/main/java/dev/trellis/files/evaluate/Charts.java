package dev.trellis.files.evaluate;

import dev.trellis.files.run.DecodedRow;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The report's charts, as inline SVG. Those that stretch with the window have their text outside, so that it does not. */
final class Charts {
    /** The style sheet has this many colours. */
    private static final int PALETTE = 8;

    /** In degrees. It keeps the hues of any number of further states apart. */
    private static final int GOLDEN_ANGLE = 137;

    private Charts() {}

    static String colour(int state) {
        return state < PALETTE ? "var(--c" + state + ")" : "hsl(" + state * GOLDEN_ANGLE % 360 + " 55% 55%)";
    }

    /** One field of some events, over bands in the colours of their decoded states. */
    static Html trace(List<DecodedRow> rows, int index, Field field, List<String> states) {
        double[] values = rows.stream().mapToDouble(row -> row.kept()[index]).toArray();
        DoubleSummaryStatistics range =
                Arrays.stream(values).filter(Double::isFinite).summaryStatistics();
        String scale = range.getCount() == 0
                ? "no readings"
                : value(field, range.getMin()) + " to " + value(field, range.getMax());
        return Html.of("""
                <figure class="trace"><figcaption>%s <span>%s</span></figcaption>
                <svg role="img" aria-label="%1$s over the decoded states" viewBox="0 0 %d 100" preserveAspectRatio="none">\
                %s<path class="line" d="%s"/></svg></figure>
                """, field.name(), scale, rows.size(), bands(rows, states), line(values, range));
    }

    private static Html bands(List<DecodedRow> rows, List<String> states) {
        List<Html> bands = new ArrayList<>();
        for (int from = 0, to = 1; to <= rows.size(); to++) {
            int state = rows.get(from).decoded();
            if (to == rows.size() || rows.get(to).decoded() != state) {
                bands.add(Html.of(
                        "<rect x=\"%d\" width=\"%d\" height=\"100\" fill=\"%s\"><title>%s</title></rect>",
                        from, to - from, colour(state), states.get(state)));
                from = to;
            }
        }
        return Html.join(bands.stream());
    }

    /** A missing reading breaks the line. Each piece starts with a step of no length, so that a lone reading is a dot. */
    private static Html line(double[] values, DoubleSummaryStatistics range) {
        double span = range.getMax() - range.getMin();
        return Html.join(IntStream.range(0, values.length)
                .filter(i -> !Double.isNaN(values[i]))
                .mapToObj(i -> Html.of(
                        i == 0 || Double.isNaN(values[i - 1]) ? "M%.1f %.1fh0" : "L%.1f %.1f",
                        i + 0.5,
                        span == 0 ? 50 : 95 - 90 * (values[i] - range.getMin()) / span)));
    }

    /** A state's readings as bars, under the shares that the model expects. */
    static Html fit(Histogram histogram, Field field, int state) {
        double[] observed = histogram.observed();
        double[] expected = histogram.expected();
        double scale = 95
                / DoubleStream.concat(Arrays.stream(observed), Arrays.stream(expected))
                        .max()
                        .orElseThrow();
        Html bars = Html.join(IntStream.range(0, observed.length)
                .mapToObj(bin -> Html.of("M%d.05 100v-%.1fh.9V100z", bin, scale * observed[bin])));
        Html curve = Html.join(IntStream.range(0, expected.length)
                .mapToObj(bin -> Html.of(
                        histogram.whole() ? "M%d.05 %.1fh.9" : bin == 0 ? "M%d.5 %.1f" : "L%d.5 %.1f",
                        bin,
                        100 - scale * expected[bin])));
        return Html.of(
                """
                <figure class="fit"><figcaption>%s</figcaption>
                <svg role="img" aria-label="Histogram of %1$s" viewBox="0 0 %d 100" preserveAspectRatio="none">\
                <path class="bars" fill="%s" d="%s"/><path class="line" d="%s"/></svg>
                %s</figure>
                """,
                field.name(),
                observed.length,
                colour(state),
                bars,
                curve,
                axis(value(field, histogram.start()), value(field, histogram.end())));
    }

    static Html axis(String left, String right) {
        return Html.of("<div class=\"axis\"><span>%s</span><span>%s</span></div>", left, right);
    }

    private static String value(Field field, double value) {
        if (field.kind() == Field.Kind.SYMBOL) {
            return field.symbols().names().get((int)
                    Math.min(value, field.symbols().size() - 1));
        }
        return Text.of(BigDecimal.valueOf(value).round(new MathContext(5)).doubleValue());
    }

    /** How often beliefs were right against their confidence, with the diagonal on which they should lie. */
    static Html calibration(List<Calibration.Bin> bins) {
        Html ticks = Html.join(Stream.of(0, 25, 50, 75, 100)
                .map(tick -> Html.of(
                        "<path class=\"grid\" d=\"M%d 0V100M0 %1$d H100\"/><text x=\"%1$d\" y=\"107\">%s</text>"
                                + "<text x=\"-7\" y=\"%d\">%2$s</text>",
                        tick, Text.of(tick / 100.0), 101 - tick)));
        Html points = Html.join(bins.stream()
                .map(bin -> Html.of("%.1f,%.1f ", 100 * bin.confidence(), 100 - 100 * bin.accuracy())));
        return Html.of("""
                <svg class="calibration" role="img" aria-label="Calibration curve" viewBox="-20 -5 126 122">%s\
                <path class="ideal" d="M0 100L100 0"/><polyline class="line" points="%s"/>%s
                <text x="50" y="114">confidence</text><text transform="rotate(-90)" x="-50" y="-15">share right</text></svg>
                """, ticks, points, dots(bins));
    }

    /** A dot's area grows with its number of beliefs. */
    private static Html dots(List<Calibration.Bin> bins) {
        double all = (double) bins.stream().mapToLong(Calibration.Bin::beliefs).sum();
        return Html.join(bins.stream()
                .map(bin -> Html.of(
                        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"><title>%d of %d right</title></circle>",
                        100 * bin.confidence(),
                        100 - 100 * bin.accuracy(),
                        1 + 2.5 * Math.sqrt(bin.beliefs() / all),
                        bin.right(),
                        bin.beliefs())));
    }
}
