package dev.trellis.engine.infer;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.EachEvent;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.graph.Bitmap;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.internal.text.Text;
import dev.trellis.model.IsingDefinition;
import dev.trellis.model.Model;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Restores each frame that arrives. It keeps nothing. */
public final class IsingHandler implements Handler {
    private final DeployedModel deployed;
    private final IsingDefinition definition;
    private final ResultSink results;
    private final RowReader reader;

    public IsingHandler(DeployedModel deployed, IsingDefinition definition, ResultSink results) {
        this.deployed = deployed;
        this.definition = definition;
        this.results = results;
        reader = new RowReader(definition.fields());
    }

    @Override
    public void observe(Arrival arrival, Observation observation) {
        EachEvent.requireAffordable(observation, deployed);
        EachEvent.of(arrival, observation, deployed, results, (event, origin) -> {
            Bitmap noisy = frame(reader.read(event.values()));
            Bitmap restored = definition.restore(noisy);
            Result.Frame frame = new Result.Frame(
                    noisy.width(),
                    noisy.height(),
                    digits(restored),
                    digits(noisy),
                    definition.ising().energy(noisy, noisy),
                    definition.ising().energy(restored, noisy));
            results.publish(new Result.Inference(
                    deployed.subject(arrival.key()),
                    event.id(),
                    event.timeOr(origin.timestamp()),
                    Map.of(),
                    null,
                    definition.exact(),
                    true,
                    null,
                    List.of(),
                    frame));
        });
    }

    private static Bitmap frame(Row row) {
        double width = row.numbers()[0];
        double height = row.numbers()[1];
        String text = row.texts()[2];
        if (text == null || !(width >= 1 && height >= 1)) {
            throw new BadEvent(Reason.BAD_VALUE, "a frame needs pixels, and a width and a height of at least 1");
        }
        if (width * height > Limits.FRAME_PIXELS) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    "the frame has " + Text.of(width * height) + " pixels; the limit is " + Limits.FRAME_PIXELS);
        }
        byte[] pixels = pixels(text);
        if (pixels.length != width * height) {
            throw new BadEvent(
                    Reason.BAD_VALUE,
                    "a frame of " + Text.of(width) + " by " + Text.of(height) + " needs " + Text.of(width * height)
                            + " pixels, but has " + pixels.length);
        }
        return new Bitmap((int) width, (int) height, pixels);
    }

    /** Reads a string of digits, or the text of a JSON array of them, flat or in rows. -1 is white, as 0 is. */
    private static byte[] pixels(String text) {
        byte[] pixels = new byte[text.length()];
        int count = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '0' || c == '1') {
                pixels[count++] = (byte) (c == '0' || (i > 0 && text.charAt(i - 1) == '-') ? -1 : 1);
            } else if ("[], \t\r\n\"".indexOf(c) < 0 && !text.startsWith("-1", i)) {
                throw new BadEvent(
                        Reason.BAD_VALUE,
                        "pixels are 0 and 1, but there is " + Text.quote(String.valueOf(c)) + " among them");
            }
        }
        return Arrays.copyOf(pixels, count);
    }

    private static String digits(Bitmap picture) {
        StringBuilder digits = new StringBuilder(picture.pixels().length);
        for (byte pixel : picture.pixels()) {
            digits.append(pixel > 0 ? '1' : '0');
        }
        return digits.toString();
    }

    @Override
    public Model learned() {
        return deployed.model();
    }
}
