package dev.trellis.service.wire;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.event.Distribution;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A belief of eight states through {@link ResultWriter}, with {@link AvroValueWriter} or one of Avro's encoders. */
@State(Scope.Thread)
public class EncodingBenchmark {
    /** The writer. */
    @Param({"trellis", "buffered", "direct"})
    public String shape;

    private ResultWriter writer;
    private Result.Belief belief;

    @Setup
    public void setUp() {
        List<String> states = IntStream.range(0, 8).mapToObj(i -> "state" + i).toList();
        double[] probabilities = {0.5, 0.2, 0.1, 0.08, 0.06, 0.03, 0.02, 0.01};
        Origin origin = new Origin("trellis.observations", 3, 123_456, 1_700_000_000_000L, -1, null);
        belief = new Result.Belief(
                new Subject("pump-1234", "machines", "4451cabebd0a"),
                origin.id(),
                1000,
                origin.timestamp(),
                "state0",
                0.5,
                new Distribution(states, probabilities),
                "state0",
                -1500.5,
                -1400.5,
                1.4,
                List.of(),
                1,
                null,
                null,
                origin);
        ResultWriter own = new ResultWriter(Format.AVRO, Framing.SINGLE_OBJECT);
        writer = shape.equals("trellis")
                ? own
                : new ResultWriter(Format.AVRO, new EncoderValueWriter(shape.equals("direct")));
        if (!Arrays.equals(writer.write(belief), own.write(belief))) {
            throw new IllegalStateException("the writers give different bytes");
        }
    }

    @Benchmark
    public byte[] belief() {
        return writer.write(belief);
    }
}
