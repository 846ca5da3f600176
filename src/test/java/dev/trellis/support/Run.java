package dev.trellis.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.cli.Main;
import dev.trellis.cli.Terminal;
import dev.trellis.service.wire.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command that was run in this process. */
public record Run(int status, String out, String err) {
    public static Run of(Object... arguments) {
        return with("", Map.of(), arguments);
    }

    public static Run with(String input, Map<String, String> environment, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Main.run(
                new Terminal(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, environment),
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** The lines of a run that must have succeeded. */
    public List<String> lines() {
        assertThat(status).as(err).isZero();
        return out.lines().toList();
    }

    /** One column of CSV without quotes. */
    public List<String> column(String name) {
        int place = List.of(lines().get(0).split(",", -1)).indexOf(name);
        return lines().stream().skip(1).map(line -> line.split(",", -1)[place]).toList();
    }

    public List<JsonNode> json() {
        return lines().stream().map(Run::parse).toList();
    }

    public static JsonNode parse(String json) {
        try {
            return Json.mapper().readTree(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
