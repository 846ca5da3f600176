package dev.trellis.service.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.support.Child;
import dev.trellis.support.Rig;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import java.nio.file.Path;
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
            assertThat(Child.get(api + "models/m/keys?prefix=pu").body()).isEqualTo("[\"pump/3\"]");
            assertThat(Run.parse(Child.get(api + "models/m/history?key=100%25").body())
                            .path("beliefs"))
                    .hasSize(1);
            assertThat(List.of("status", "rejections", "models", "models/m"))
                    .allMatch(path -> Child.get(api + path).statusCode() == 200);
        }
    }
}
