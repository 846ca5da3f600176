package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.trellis.model.ModelFiles;
import dev.trellis.support.Child;
import dev.trellis.support.Rig;
import dev.trellis.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DashboardIT {
    private static final String HOSTILE = "<img src=x id=injected>";

    @TempDir
    Path folder;

    /** The page once its scripts have run, from headless Chromium. */
    private String page(String url) throws IOException {
        List<Object> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + Files.createTempDirectory(folder, "profile"),
                "--virtual-time-budget=1500",
                "--dump-dom",
                url));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        Child browser = new Child(Files.createTempFile(folder, "page", ".html"), Map.of(), command);
        browser.finish();
        return browser.output();
    }

    @Test
    void itIsSensibleWhenEmptyAndShowsEveryKindWithUsersTextAsText() throws Exception {
        assumeTrue(Child.installed("chromium"), "chromium is not installed");
        try (Rig rig = new Rig(folder)) {
            String url = rig.serve("data").url();
            assertThat(page(url)).contains("✓ Ready", "No models yet", "Nothing has been rejected");
            Stream.of(
                            rig.file(ModelFiles.parse(
                                    new String(Samples.two("").document().toJson(false), UTF_8)
                                            .replace("s0", HOSTILE))),
                            "examples/payments.yaml",
                            "examples/pump-faults.yaml",
                            "examples/floor.yaml")
                    .forEach(file -> rig.run("model", "put", file).lines());
            rig.send("observations", HOSTILE, "{'model': 'm', 'columns': {'x': ['a', 'a', 'a']}}");
            rig.send("observations", HOSTILE, "{'model': '" + HOSTILE + "', 'end': true}");
            rig.send("observations", "k", "{'model': 'floor', 'values': {'width': 2, 'height': 1, 'pixels': '10'}}");
            rig.run("send", "payments", "examples/payments.csv").lines();
            rig.run("send", "pump-faults", "examples/pump-alarms.csv").lines();
            Map.of("changes", 1, "rejected", 1, "classifications", 400, "inferences", 4)
                    .forEach(rig::read);

            assertThat(page(url))
                    .contains(
                            "open sequence",
                            "after 3 events",
                            "unknown_model",
                            "<canvas",
                            "&lt;img src=x id=injected&gt;")
                    .doesNotContain("id=\"injected\"", "undefined", "NaN");
            assertThat(page(url + "#model=payments")).contains("of 400 labelled events", "Majority class", "Precision");
            assertThat(page(url + "#model=pump-faults")).contains("event wednesday", "leaking");
            assertThat(page(url + "#model=floor")).contains("As it came: energy", "Restored: energy");
        }
    }
}
