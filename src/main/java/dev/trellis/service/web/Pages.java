package dev.trellis.service.web;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The dashboard's files, from the class path. */
final class Pages {
    private static final Pattern OWN = Pattern.compile("/[a-z]+\\.(html|js|css|svg)");
    private static final String CHARTS = "/META-INF/resources/webjars/uplot/1.6.30/dist";
    private static final Set<String> CHART_FILES = Set.of("/uPlot.iife.min.js", "/uPlot.min.css");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private Pages() {}

    static Reply get(String path) {
        String resource = CHART_FILES.contains(path)
                ? CHARTS + path
                : OWN.matcher(path).matches() ? "/dev/trellis/web" + path : null;
        try (InputStream in = resource == null ? null : Pages.class.getResourceAsStream(resource)) {
            return in == null
                    ? Reply.error(404, "no such page")
                    : new Reply(
                            200,
                            TYPES.get(path.substring(path.lastIndexOf('.') + 1)) + "; charset=utf-8",
                            in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
