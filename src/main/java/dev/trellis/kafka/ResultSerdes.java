package dev.trellis.kafka;

import dev.trellis.avro.Alert;
import dev.trellis.avro.Belief;
import dev.trellis.avro.Change;
import dev.trellis.avro.Classification;
import dev.trellis.avro.Inference;
import dev.trellis.avro.Rejection;
import dev.trellis.avro.Run;
import dev.trellis.avro.Status;
import dev.trellis.event.UserError;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.KnownSchemas;
import dev.trellis.service.wire.SchemaRegistry;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Serdes for the results of the service and of {@link ModelProcessor}.
 *
 * <pre>{@code
 * Serde<Belief> serde = ResultSerdes.avro().beliefs();
 * KStream<String, Belief> beliefs = builder.stream("trellis.beliefs", Consumed.with(Serdes.String(), serde));
 * }</pre>
 *
 * <p>The factory method chooses how values are written. Every deserializer reads JSON and single-object Avro, and those
 * of {@link #registry} also read the registry's framing. A writer's schema may have fewer or more fields than the
 * reader's. Text is always read as {@code String}, and no package has to be trusted for Avro. Threads may share the
 * Serdes. Any fault is a {@code SerializationException} that names the topic and the cause.
 */
public final class ResultSerdes {
    private final Format format;
    private final @Nullable SchemaRegistry registry;
    private final KnownSchemas schemas;

    private ResultSerdes(Format format, @Nullable SchemaRegistry registry, KnownSchemas schemas) {
        this.format = format;
        this.registry = registry;
        this.schemas = schemas;
    }

    /** Writes Avro's single-object encoding, as the service does without a registry. */
    public static ResultSerdes avro() {
        return new ResultSerdes(Format.AVRO, null, KnownSchemas.OWN);
    }

    /** Writes plain JSON: no union wrappers, and bytes as Base64. */
    public static ResultSerdes json() {
        return new ResultSerdes(Format.JSON, null, KnownSchemas.OWN);
    }

    /**
     * Writes Avro in Confluent's framing. The first value written to a topic registers its schema as {@code TOPIC-value}.
     *
     * @param url the registry's address
     * @throws UserError if it is not an HTTP or HTTPS address
     */
    public static ResultSerdes registry(String url) {
        return registry(url, null, null);
    }

    /**
     * Like {@link #registry(String)}, for a registry that needs credentials.
     *
     * @param user {@code name:password} for basic authentication, or null
     * @param token a bearer token, or null
     */
    public static ResultSerdes registry(String url, @Nullable String user, @Nullable String token) {
        return new ResultSerdes(Format.AVRO, new SchemaRegistry(url, user, token), KnownSchemas.OWN);
    }

    /**
     * Also reads single-object Avro that was written with these schemas, such as those of a later Trellis. Such a value
     * holds only its schema's fingerprint. The schemas of this release and of earlier ones are known already.
     */
    public ResultSerdes withWriterSchemas(Schema... more) {
        return new ResultSerdes(format, registry, schemas.with(List.of(more)));
    }

    /** For the state that a key is in after each event. */
    public Serde<Belief> beliefs() {
        return serde(Channel.BELIEFS, Belief.class);
    }

    /** For announcements of a new state. */
    public Serde<Change> changes() {
        return serde(Channel.CHANGES, Change.class);
    }

    /** For runs of the most probable path. */
    public Serde<Run> decoded() {
        return serde(Channel.DECODED, Run.class);
    }

    /** For the alerts topic. */
    public Serde<Alert> alerts() {
        return serde(Channel.ALERTS, Alert.class);
    }

    /** For the states topic, whose tombstones are null. */
    public Serde<Status> states() {
        return serde(Channel.STATES, Status.class);
    }

    /** For a classifier's predictions. */
    public Serde<Classification> classifications() {
        return serde(Channel.CLASSIFICATIONS, Classification.class);
    }

    /** For a network's answers and for restored images. */
    public Serde<Inference> inferences() {
        return serde(Channel.INFERENCES, Inference.class);
    }

    /** For records that could not be used. */
    public Serde<Rejection> rejections() {
        return serde(Channel.REJECTED, Rejection.class);
    }

    private <T extends SpecificRecord> Serde<T> serde(Channel channel, Class<T> type) {
        return Serdes.serdeFrom(
                new ResultSerializer<>(channel, format, registry),
                new ResultDeserializer<>(channel, type, registry, schemas));
    }
}
