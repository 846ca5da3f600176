package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client of Confluent's schema registry API. Threads may share it. */
public final class SchemaRegistry implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaRegistry.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";

    private static final String PROBE = "/schemas/ids/" + Integer.MAX_VALUE;

    private final String url;
    private final @Nullable String authorization;
    private final HttpClient http = HttpClient.newBuilder()
            .connectTimeout(TIMEOUT)
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    private final Map<Object, Optional<Schema>> known = new ConcurrentHashMap<>();
    private final AtomicInteger waiting = new AtomicInteger();
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean patient;

    /** The registry did not answer, or not as a registry does. It says nothing about any record. */
    public static final class Unavailable extends UserError {
        private static final long serialVersionUID = 1;

        Unavailable(String message) {
            super(message);
        }
    }

    /**
     * A client, which has not called yet.
     *
     * @param user "name:password" for basic authentication; it may also be part of the address
     */
    public SchemaRegistry(String address, @Nullable String user, @Nullable String token) {
        Matcher parts = Pattern.compile("(https?://)(?:(.*)@)?([\\w.:\\[\\]-]+(?:/[\\w./~%-]*?)?)/*")
                .matcher(address);
        if (!parts.matches()) {
            throw new UserError("the schema registry's address must look like http://host:8081 or https://host");
        }
        url = parts.group(1) + parts.group(3);
        String basic = user != null || parts.group(2) == null
                ? user
                : URLDecoder.decode(parts.group(2).replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
        if (token != null && !token.strip().matches("[!-~]+")) {
            throw new UserError("the schema registry's token has a space or a control character in it");
        }
        authorization = token != null
                ? "Bearer " + token.strip()
                : basic != null ? "Basic " + Base64.getEncoder().encodeToString(basic.getBytes(UTF_8)) : null;
    }

    /** From now on, look-ups wait out an outage instead of failing. */
    public void waitOutOutages() {
        patient = true;
    }

    /** Whether some thread is waiting for the registry to come back. */
    public boolean isDown() {
        return waiting.get() > 0;
    }

    int register(String subject, Schema schema) {
        String body = Json.mapper()
                .createObjectNode()
                .put("schema", schema.toString())
                .toString();
        JsonNode answer = call(request("/subjects/" + encode(subject) + "/versions")
                .header("Content-Type", MEDIA_TYPE)
                .POST(HttpRequest.BodyPublishers.ofString(body)));
        if (!answer.path("id").isInt()) {
            throw new UserError("the schema registry refused the schema of " + subject + ": "
                    + Text.excerpt(answer.path("message").asText(), 300));
        }
        return answer.path("id").intValue();
    }

    /** The Avro schema with an id, or null if the id is that of a JSON schema. */
    @Nullable
    Schema byId(int id) {
        return find(id, "ids");
    }

    @Nullable
    Schema byGuid(UUID guid) {
        return find(guid, "guids");
    }

    private @Nullable Schema find(Object id, String kind) {
        Optional<Schema> schema = known.get(id);
        if (schema == null) {
            schema = parse(get("/schemas/" + kind + "/" + id, "schema " + id), id);
            known.put(id, schema);
        }
        return schema.orElse(null);
    }

    private Optional<Schema> parse(JsonNode entry, Object id) {
        String type = entry.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO") && !type.equals("JSON")) {
            throw new BadEvent(
                    Reason.UNKNOWN_SCHEMA,
                    "schema " + id + " is " + Text.quote(type) + "; Trellis reads Avro and JSON");
        }
        try {
            return type.equals("JSON")
                    ? Optional.empty()
                    : Optional.of(parse(entry, new Schema.Parser().setValidateDefaults(false), new HashSet<>()));
        } catch (AvroRuntimeException e) {
            throw new BadEvent(Reason.UNKNOWN_SCHEMA, "schema " + id + " is not valid Avro: " + e.getMessage());
        }
    }

    private Schema parse(JsonNode entry, Schema.Parser parser, Set<String> parsed) {
        for (JsonNode reference : entry.path("references")) {
            String subject = reference.path("subject").asText();
            if (parsed.add(subject)) {
                parse(
                        get(
                                "/subjects/" + encode(subject) + "/versions/"
                                        + reference.path("version").asInt(),
                                "subject " + subject),
                        parser,
                        parsed);
            }
        }
        return parser.parse(entry.path("schema").asText());
    }

    private JsonNode get(String path, String what) {
        JsonNode answer = callPatiently(request(path));
        if (!answer.has("schema")) {
            throw new BadEvent(Reason.UNKNOWN_SCHEMA, "the schema registry has no " + what);
        }
        return answer;
    }

    private JsonNode callPatiently(HttpRequest.Builder request) {
        try {
            return call(request);
        } catch (Unavailable outage) {
            if (!patient) {
                throw outage;
            }
            LOG.warn("Paused: {}", outage.getMessage());
            waiting.incrementAndGet();
            try {
                return retry(request, outage);
            } finally {
                waiting.decrementAndGet();
            }
        }
    }

    private JsonNode retry(HttpRequest.Builder request, Unavailable first) {
        Unavailable last = first;
        try {
            while (!closed.await(PAUSE.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    JsonNode answer = call(request);
                    LOG.info("The schema registry is back");
                    return answer;
                } catch (Unavailable again) {
                    last = again;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw last;
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(TIMEOUT)
                .header("Accept", MEDIA_TYPE + ", application/json");
        return authorization == null ? request : request.header("Authorization", authorization);
    }

    /** The registry's answer: what was asked for, or its own word that there is no such thing or that it refuses. */
    private JsonNode call(HttpRequest.Builder request) {
        try {
            HttpResponse<byte[]> response = http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
            int status = response.statusCode();
            if (status == 401 || status == 403) {
                throw unavailable("refuses the credentials (HTTP " + status + ")");
            }
            JsonNode body = status != 200 && status / 100 != 4 ? MissingNode.getInstance() : parsed(response.body());
            if ((status == 400 || status == 404)
                    && body.path("error_code").asInt() <= 404
                    && isLookUp(response.uri())) {
                // An older registry has no GUIDs. If it answers for an id, it is up, and it is this schema that it
                // lacks.
                call(request(PROBE));
                return MissingNode.getInstance();
            }

            // A proxy's plain 404 has no such code, and must not be taken to mean that a schema does not exist.
            boolean refusal = Set.of(404, 409, 422).contains(status)
                    && body.path("error_code").asInt() > 404;
            if (status == 200 ? !body.has("schema") && !body.has("id") : !refusal) {
                throw unavailable("answers HTTP " + status + ", not as a registry does");
            }
            return body;
        } catch (IOException e) {
            throw unavailable("cannot be reached");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unavailable("was not waited for");
        }
    }

    private static boolean isLookUp(URI uri) {
        return uri.getPath().contains("/schemas/") && !uri.getPath().endsWith(PROBE);
    }

    private static JsonNode parsed(byte[] body) {
        try {
            return Json.mapper().readTree(body);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    private Unavailable unavailable(String cause) {
        return new Unavailable("the schema registry at " + url + " " + cause);
    }

    private static String encode(String subject) {
        return URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    }

    /** Ends any waiting. */
    @Override
    public void close() {
        closed.countDown();
    }
}
