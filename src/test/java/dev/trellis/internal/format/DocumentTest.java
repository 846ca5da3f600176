package dev.trellis.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.model.Model;
import dev.trellis.service.models.ModelMemory;
import dev.trellis.support.RandomModels;
import java.util.List;
import org.junit.jupiter.api.Test;

class DocumentTest {
    @Test
    void yamlQuotesWhatWouldBeMisreadAndPutsRowsOnOneLine() {
        Document document = new Document()
                .with("symbols", List.of("007", "null", "a: b", "plain"))
                .with("rows", new double[][] {{1, 0.5}, {}})
                .with("learn", new Document().with("batch", 3));
        assertThat(new String(document.toYaml(), UTF_8)).isEqualTo("""
                symbols: [007, 'null', 'a: b', plain]
                rows:
                  - [1, 0.5]
                  - []
                learn: {batch: 3}
                """);
    }

    @Test
    void memoryEstimatesAreASmallMultipleOfAModelsNumbers() {
        Model model = RandomModels.model("m", RandomModels.standard("categorical", 300));
        byte[] json = model.document().toJson(false);
        long numbers = Double.BYTES * 300L * 300;
        assertThat(ModelMemory.loaded(model.definition())).isBetween(4 * numbers, 8 * numbers);
        assertThat(ModelMemory.toLoad(List.of(json))).isBetween(3 * numbers, 8 * numbers);
    }
}
