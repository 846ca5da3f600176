package dev.trellis.web;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.engine.Deployed;
import dev.trellis.event.Limits;
import dev.trellis.event.UserError;
import dev.trellis.model.Model;
import dev.trellis.streams.Lookups;
import dev.trellis.streams.Service;
import dev.trellis.wire.Channel;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The read-only API under /api. */
final class Api implements AutoCloseable {
    private static final int SUGGESTIONS = 12;
    private static final int TOP = Limits.STATES;

    private final Service service;
    private final Peers peers;
    private final Recent recent;
    private final Pulse pulse;

    Api(Service service, @Nullable String token) {
        this.service = service;
        peers = new Peers(token, service.lookups());
        recent = new Recent(service.cluster());
        pulse = new Pulse(service.meters());
    }

    /**
     * Answers a request.
     *
     * @param path the decoded parts after /api: at most a collection, a model, a word and a key
     * @param forwarded whether another instance asks, for what this one has
     */
    Reply answer(List<String> path, Map<String, String> query, boolean forwarded) {
        try {
            if (path.size() > 1 && path.get(0).equals("models")) {
                Deployed model = service.models().find(path.get(1));
                return model == null
                        ? Reply.error(404, "there is no such model")
                        : ofModel(model, path.subList(2, path.size()), query, forwarded);
            }
            return switch (String.join("/", path)) {
                case "models" ->
                    Reply.json(service.models().all().stream()
                            .map(Deployed::model)
                            .sorted(Comparator.comparing(Model::name))
                            .map(ModelViews::brief)
                            .toList());
                case "status" ->
                    Reply.json(Map.of(
                            "name",
                            service.cluster().topics().name(),
                            "status",
                            requireNonNullElse(service.problem(), "ready"),
                            "instances",
                            1 + service.lookups().peers().size(),
                            "samples",
                            pulse.samples()));
                case "rejections" -> Reply.json(recent.rejections());
                default -> Reply.error(404, "no such page");
            };
        } catch (Lookups.Moving | UserError e) {
            return Reply.error(503, String.valueOf(e.getMessage()));
        } catch (KafkaException e) {
            return Reply.error(503, service.cluster().explain(e).getMessage());
        }
    }

    private Reply ofModel(Deployed model, List<String> path, Map<String, String> query, boolean forwarded) {
        String here = "/api/models/" + Peers.encode(model.name());
        // A browser drops a key such as ".." from a path, so it may come in the query too.
        String key = path.size() == 2 ? path.get(1) : query.get("key");
        return switch (path.isEmpty() ? "" : path.get(0)) {
            case "" ->
                Reply.json(
                        forwarded
                                ? counted(model)
                                : ModelViews.full(
                                        model.model(),
                                        peers.askAll(here, ModelViews.Counted.class).stream()
                                                .reduce(counted(model), ModelViews.Counted::plus),
                                        recent));
            case "keys" ->
                key == null
                        ? search(model, query.getOrDefault("prefix", ""), here, forwarded)
                        : lookUp(model, key, here, forwarded);
            case "history" ->
                Reply.json(Map.of(
                        "beliefs",
                        recent.of(Channel.BELIEFS, model.name(), requireNonNullElse(key, "")),
                        "decoded",
                        recent.of(Channel.DECODED, model.name(), requireNonNullElse(key, ""))));
            default -> Reply.error(404, "no such page");
        };
    }

    private ModelViews.Counted counted(Deployed model) {
        return new ModelViews.Counted(
                service.meters().keys(model),
                List.of(service.meters().of(model.name()).quality().report()));
    }

    private Reply lookUp(Deployed model, String key, String here, boolean forwarded) {
        Optional<String> owner = service.lookups().owner(key).filter(address -> !forwarded);
        if (owner.isPresent()) {
            return peers.ask(owner.get(), here + "/keys?key=" + Peers.encode(key))
                    .join();
        }
        return service.lookups()
                .find(model.name(), key, TOP)
                .map(Reply::json)
                .orElseGet(() -> Reply.error(404, "this key has no open sequence"));
    }

    private Reply search(Deployed model, String prefix, String here, boolean forwarded) {
        List<String[]> others =
                forwarded ? List.of() : peers.askAll(here + "/keys?prefix=" + Peers.encode(prefix), String[].class);
        return Reply.json(Stream.concat(
                        service.lookups().search(model.name(), prefix, SUGGESTIONS).stream(),
                        others.stream().flatMap(Arrays::stream))
                .sorted()
                .limit(SUGGESTIONS)
                .toList());
    }

    @Override
    public void close() {
        pulse.close();
        recent.close();
    }
}
