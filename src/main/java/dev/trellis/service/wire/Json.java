package dev.trellis.service.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Jackson, set up once. */
public final class Json {
    public static final JsonFactory FACTORY = factory();

    private Json() {}

    // Apart, because the mapper is slow to start and the commands on files do without it.
    private static final class Mapper {
        static final ObjectMapper INSTANCE =
                new ObjectMapper(factory()).enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    }

    private static JsonFactory factory() {
        return new JsonFactoryBuilder()
                .rootValueSeparator((String) null)
                .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                // So that the complaint about a NaN can name its field.
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(Limits.NESTING)
                        .build())
                .build();
    }

    public static ObjectMapper mapper() {
        return Mapper.INSTANCE;
    }

    public static JsonGenerator generator(OutputStream out) {
        try {
            return FACTORY.createGenerator(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The value at the parser's token as an event's cell. An array or object becomes its JSON text. */
    public static @Nullable Object cell(JsonParser in) throws IOException {
        return switch (in.currentToken()) {
            case VALUE_STRING -> in.getText();
            case VALUE_NUMBER_INT ->
                in.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? in.getText() : (Object) in.getLongValue();
            case VALUE_NUMBER_FLOAT -> in.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
            case VALUE_NULL -> null;
            default -> {
                StringWriter text = new StringWriter();
                try (JsonGenerator out = FACTORY.createGenerator(text)) {
                    out.copyCurrentStructure(in);
                }
                yield text.toString();
            }
        };
    }

    /** A parser's failure as the rejection of a record. */
    public static BadEvent unreadable(IOException fault) {
        String cause = fault instanceof JsonProcessingException json ? Text.complaint(json) : "the bytes are not text";
        return new BadEvent(Reason.UNREADABLE, "not valid JSON: " + cause);
    }
}
