package dev.trellis.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.internal.format.Gzip;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.Run;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GzipInputTest {
    private static final Path BOXES = Path.of("examples/boxes.yaml");
    private static final Path PICTURE = Path.of("examples/floor-noisy.png");
    private static final String EVENTS = "colour\nred\nwhite\nred\n";

    @TempDir
    Path folder;

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    private Path packed(Path file) throws IOException {
        return Files.write(folder.resolve(file.getFileName() + ".gz"), gzip(Files.readAllBytes(file)));
    }

    private Path cutShort(Path file) throws IOException {
        byte[] bytes = gzip(Files.readAllBytes(file));
        return Files.write(folder.resolve(file.getFileName() + ".gz"), Arrays.copyOf(bytes, bytes.length * 9 / 10));
    }

    @Test
    void gzippedEventsModelsAndImagesGiveThePlainResult() throws IOException {
        Path events = Files.writeString(folder.resolve("e.csv"), EVENTS);
        assertThat(Run.of("decode", packed(BOXES), packed(events)).lines())
                .isEqualTo(Run.of("decode", BOXES, events).lines());
        assertThat(Run.of("denoise", packed(PICTURE), "-o", "-").lines())
                .isEqualTo(Run.of("denoise", PICTURE, "-o", "-").lines());
    }

    @Test
    void theEndingBeforeGzGivesTheFormatAndTheName() throws IOException {
        Path network = Files.writeString(folder.resolve("coin.uai"), "MARKOV 1 2 1 1 0 2 0.5 0.5");
        assertThat(ModelFiles.read(packed(network)).name()).isEqualTo("coin");
        Model boxes = ModelFiles.read(BOXES);
        for (String name : List.of("m.json.gz", "m.yaml.gz")) {
            ModelFiles.write(boxes, folder.resolve(name));
            assertThat(Files.readAllBytes(folder.resolve(name))).startsWith(0x1f, 0x8b);
            assertThat(ModelFiles.read(folder.resolve(name)).version()).isEqualTo(boxes.version());
        }
    }

    @Test
    void aFileCutShortIsNamed() throws IOException {
        Path events = Files.writeString(
                folder.resolve("e.csv"), "colour,key\n" + ("red," + "x".repeat(100) + "\n").repeat(5000));
        for (Run run : List.of(
                Run.of("decode", BOXES, cutShort(events)),
                Run.of("decode", cutShort(BOXES), events),
                Run.of("denoise", cutShort(PICTURE), "-o", "-"))) {
            assertThat(run.status()).isEqualTo(1);
            assertThat(run.err())
                    .contains(".gz", ": the gzip file is cut short")
                    .hasLineCount(1);
        }
    }

    @Test
    void theLimitHoldsForTheUnpackedBytes() throws IOException {
        InputStream in = Gzip.unpack(new ByteArrayInputStream(gzip(new byte[(1 << 20) + 1])), 1 << 20);
        assertThatThrownBy(in::readAllBytes).hasMessageContaining("limit of 1 MiB");
    }

    @Test
    void everyMemberIsReadThoughAPipeHasNoneWaiting() throws IOException {
        InputStream pipe = new SequenceInputStream(
                new ByteArrayInputStream(gzip("a".getBytes(UTF_8))),
                new ByteArrayInputStream(gzip("b".getBytes(UTF_8))));
        assertThat(Gzip.unpack(pipe)).hasContent("ab");
    }
}
