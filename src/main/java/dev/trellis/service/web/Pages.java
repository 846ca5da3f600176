package dev.trellis.service.web;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;

/** The dashboard's files, from the class path. */
final class Pages {
    private static final Pattern OWN = Pattern.compile("/[a-z]+\\.(html|js|css|svg)");
    private static final String CHARTS = "/META-INF/resources/webjars/uplot/1.6.30";
    private static final String VIEWS = "/META-INF/resources/webjars/preact/10.26.9";

    /** Preact's modules import each other by bare names. That takes an inline import map, which the security policy forbids. */
    private static final Map<String, String> LIBRARIES = Map.of(
            "/uPlot.iife.min.js",
            CHARTS + "/dist",
            "/uPlot.min.css",
            CHARTS + "/dist",
            "/preact.umd.js",
            VIEWS + "/dist",
            "/hooks.umd.js",
            VIEWS + "/hooks/dist");

    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private Pages() {}

    static Reply get(String path) {
        String resource = LIBRARIES.containsKey(path)
                ? LIBRARIES.get(path) + path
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
