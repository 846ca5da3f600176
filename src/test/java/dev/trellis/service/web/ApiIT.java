package dev.trellis.service.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.support.Child;
import dev.trellis.support.Rig;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApiIT {
    private static final List<String> KEYS = List.of(
            "pump/3",
            "a//b/",
            "a+b c",
            "100%",
            "%2B",
            "a;b=c",
            "k\u00e4\u6c34",
            "a\\b",
            "a?b#c&d",
            "a/../b",
            "a\tb",
            "\u6c34".repeat(340));

    @TempDir
    Path folder;

    /** The keys of all pages. */
    private static List<String> keys(String api, String query) {
        List<String> keys = new ArrayList<>();
        for (String after = ""; after != null; ) {
            JsonNode page = Run.parse(Child.get(api + "models/m/keys?" + query + "&after=" + Peers.encode(after))
                    .body());
            assertThat(page.path("partial").asBoolean(true)).isFalse();
            assertThat(page.path("keys")).hasSizeLessThanOrEqualTo(5);
            page.path("keys").forEach(row -> keys.add(row.path("key").asText()));
            after = page.path("next").textValue();
        }
        return keys;
    }

    @Test
    void aSourcesEventsAreAKeysReadings() throws Exception {
        try (Rig rig = new Rig(folder)) {
            rig.create("plant", 1);
            Path config = Files.writeString(
                    folder.resolve("trellis.yaml"),
                    "models: [%s]\nsources: [{topic: %s.plant, model: m, key: pump, fields: {x: inner.x}}]"
                            .formatted(rig.file(Samples.two("")), rig.name));
            String history = rig.serve("data", "--config", config).url() + "api/models/m/history?key=p1";
            rig.send("plant", null, "{'pump': 'p1', 'inner': {'x': 'b'}}");
            rig.send("plant", null, "{'pump': 'p2', 'inner': {'x': 'a'}}");
            rig.read("beliefs", 2);
            await().untilAsserted(() -> assertThat(Run.parse(Child.get(history).body())
                            .path("readings")
                            .findValuesAsText("x"))
                    .containsExactly("b"));
        }
    }

    @Test
    void anyKeyIsFoundByPathAndByQuery() throws Exception {
        try (Rig rig = new Rig(folder)) {
            String api = rig.serve("data", "--model", rig.file(Samples.two("")).toString())
                            .url() + "api/";
            KEYS.forEach(key -> rig.send("observations", key, "{'values': {'x': 'a'}}"));
            rig.read("beliefs", KEYS.size());
            SoftAssertions.assertSoftly(softly -> {
                for (String key : KEYS) {
                    for (String form : List.of("keys/", "keys?key=")) {
                        softly.assertThat(Child.get(api + "models/m/" + form + Peers.encode(key))
                                        .statusCode())
                                .as(form + key)
                                .isEqualTo(200);
                    }
                }
            });
            assertThat(Child.get(api + "models/m/keys/pump/3").statusCode()).isEqualTo(200);
            assertThat(Child.get(api + "models/m/keys/a+b%20c").statusCode()).isEqualTo(200);
            assertThat(Child.get(api + "models/m/keys/other").body()).contains("no open sequence");
            assertThat(Child.get(api + "models/other").body()).isEqualTo("{\"error\":\"there is no such model\"}");
            assertThat(keys(api, "prefix=pu")).containsExactly("pump/3");
            assertThat(keys(api, "prefix=PU")).isEmpty();
            assertThat(keys(api, "search=PU")).containsExactly("pump/3");
            assertThat(keys(api, "state=s1")).isEmpty();
            assertThat(keys(api, "silent=true")).isEmpty();
            assertThat(keys(api, "limit=5")).isEqualTo(KEYS.stream().sorted().toList());
            assertThat(List.of("limit=0", "limit=1001", "limit=x", "state=s0&silent=true"))
                    .allMatch(query -> Child.get(api + "models/m/keys?" + query).statusCode() == 400);
            await().untilAsserted(() -> assertThat(Run.parse(Child.get(api + "models/m/history?key=100%25")
                                    .body())
                            .at("/beliefs/records"))
                    .hasSize(1));
            assertThat(List.of("status", "rejections", "models", "models/m", "models/m/results"))
                    .allMatch(path -> Child.get(api + path).statusCode() == 200);
        }
    }
}
