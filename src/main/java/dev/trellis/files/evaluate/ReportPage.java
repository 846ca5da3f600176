package dev.trellis.files.evaluate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** The report of an evaluation, as one page that has no script and loads nothing. */
final class ReportPage {
    private ReportPage() {}

    static String of(Comparison comparison) {
        return Html.of(
                        """
                        <!doctype html>
                        <html lang="en"><head><meta charset="utf-8">
                        <meta name="viewport" content="width=device-width, initial-scale=1">
                        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
                        <title>Trellis evaluation: %s</title><style>%s</style></head>
                        <body><h1>Trellis evaluation</h1>
                        <section>%s%s</section>
                        %s</body></html>
                        """,
                        comparison.source(),
                        styleSheet(),
                        table(comparison.summary()),
                        Html.join(comparison.notes().stream().map(note -> Html.of("<p class=\"note\">%s</p>", note))),
                        Html.join(comparison.scores().stream()
                                .map(score -> Html.of("%s%s", labels(score), readings(score)))))
                .markup();
    }

    private static Html styleSheet() {
        try {
            return new Html(
                    IOUtils.resourceToString("dev/trellis/report.css", UTF_8, ReportPage.class.getClassLoader()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Html labels(Score score) {
        List<Table> tables = LabelTables.of(score);
        return tables.isEmpty()
                ? Html.EMPTY
                : Html.of(
                        "<section class=\"tables\">%s%s</section>\n",
                        Html.join(tables.stream().map(ReportPage::table)),
                        score.sharesNames()
                                ? Charts.calibration(score.calibration().bins())
                                : Html.EMPTY);
    }

    private static Html readings(Score score) {
        Score.Sequences sequences = score.sequences();
        return sequences == null || sequences.readings() == null
                ? Html.EMPTY
                : new ReadingSections(score, sequences.hmm(), sequences.readings()).html();
    }

    private static Html table(Table table) {
        return Html.of(
                "<div><h2>%s</h2><div class=\"scroll\"><table>%s%s</table></div></div>\n",
                table.title(),
                row(table.rows().get(0), "th"),
                Html.join(table.rows().stream().skip(1).map(cells -> row(cells, "td"))));
    }

    private static Html row(List<String> cells, String tag) {
        return Html.of(
                "<tr><th>%s</th>%s</tr>",
                cells.get(0), Html.join(cells.stream().skip(1).map(cell -> Html.of("<%s>%s</%1$s>", tag, cell))));
    }
}
