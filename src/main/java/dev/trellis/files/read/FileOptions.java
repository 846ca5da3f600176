package dev.trellis.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.service.wire.TimeReader;
import java.nio.charset.Charset;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a user has said about an event file.
 *
 * @param columns the headers of key, time, id, label and fields, where they are not those names
 * @param missing the model's fields that the file is known to lack
 * @param decimal the decimal mark, or null to take it from the file
 * @param sort whether to put the rows in order of time
 */
public record FileOptions(
        Map<String, String> columns,
        Set<String> missing,
        Charset encoding,
        @Nullable Decimal decimal,
        TimeReader.Settings times,
        boolean sort) {
    public static final FileOptions DEFAULTS = new FileOptions(
            Map.of(),
            Set.of(),
            UTF_8,
            null,
            new TimeReader.Settings(null, ZoneOffset.UTC, "--time-format", true),
            false);

    FileOptions withTimeColumn(String header) {
        Map<String, String> headers = new HashMap<>(columns);
        headers.put("time", header);
        return new FileOptions(headers, missing, encoding, decimal, times, sort);
    }
}
