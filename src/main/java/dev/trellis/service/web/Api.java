package dev.trellis.service.web;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.model.Model;
import dev.trellis.service.Service;
import dev.trellis.service.metrics.Meters;
import dev.trellis.service.topology.Lookups;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The read-only API under /api. */
final class Api implements AutoCloseable {

    private static final int TOP = Limits.STATES;

    private final Service service;
    private final Peers peers;
    private final KeyPages pages;
    private final TopicSearches searches;
    private final RecentResults recent;
    private final Rejections rejections;
    private final ThroughputSampler pulse;

    Api(Service service, @Nullable String token) {
        this.service = service;
        peers = new Peers(token, service.lookups());
        pages = new KeyPages(service.lookups(), peers);
        searches = new TopicSearches(service.cluster());
        recent = new RecentResults(
                searches,
                new InputEvents(searches, service.cluster(), service.lookups().defaultModel()));
        rejections = new Rejections(searches, service.cluster());
        pulse = new ThroughputSampler(service.meters());
    }

    /** An answer, or 503 with the cause while Kafka or a partition is away. */
    Reply orUnavailable(Supplier<Reply> answer) {
        try {
            return answer.get();
        } catch (Lookups.Moving | UserError e) {
            return Reply.error(503, String.valueOf(e.getMessage()));
        } catch (KafkaException e) {
            return Reply.error(503, service.cluster().explain(e).getMessage());
        }
    }

    Reply models() {
        return Reply.json(service.models().all().stream()
                .map(DeployedModel::model)
                .sorted(Comparator.comparing(Model::name))
                .map(ModelViews::brief)
                .toList());
    }

    Reply status() {
        return Reply.json(Map.of(
                "name",
                service.cluster().topics().name(),
                "status",
                requireNonNullElse(service.problem(), "ready"),
                "instances",
                1 + service.lookups().peers().size(),
                "samples",
                pulse.samples()));
    }

    Reply rejections() {
        return Reply.json(rejections.summary());
    }

    Reply model(Context request) {
        DeployedModel model = modelOf(request);
        return Reply.json(
                isForwarded(request)
                        ? counted(model)
                        : ModelViews.full(
                                model.model(),
                                peers.askAll(pathOf(model), ModelViews.Counted.class).stream()
                                        .reduce(counted(model), ModelViews.Counted::plus),
                                service.lookups().partitions()));
    }

    Reply keys(Context request) {
        DeployedModel model = modelOf(request);
        String key = keyOf(request);
        if (key != null) {
            return lookUp(model, key, isForwarded(request));
        }
        return Reply.json(
                isForwarded(request)
                        ? pages.own(model.name(), request)
                        : pages.all(model.name(), pathOf(model) + "/keys", request));
    }

    Reply results(Context request) {
        return Reply.json(recent.of(modelOf(request).model()));
    }

    Reply history(Context request) {
        return Reply.json(recent.history(modelOf(request).model(), requireNonNullElse(keyOf(request), "")));
    }

    private DeployedModel modelOf(Context request) {
        DeployedModel model = service.models().find(request.pathParam("model"));
        if (model == null) {
            throw new NotFoundResponse("there is no such model");
        }
        return model;
    }

    /** A browser drops a key such as ".." from a path, so it may come in the query too. */
    private static @Nullable String keyOf(Context request) {
        return request.pathParamMap().getOrDefault("key", request.queryParam("key"));
    }

    /** Whether another instance asks, for what this one has. */
    private static boolean isForwarded(Context request) {
        return request.header(Peers.FORWARDED) != null;
    }

    private static String pathOf(DeployedModel model) {
        return "/api/models/" + Peers.encode(model.name());
    }

    private ModelViews.Counted counted(DeployedModel model) {
        Meters.Listed listed = service.meters().listed(model);
        return new ModelViews.Counted(
                service.meters().keys(model),
                listed.announced(),
                listed.silent(),
                List.of(service.meters().of(model.name()).quality().report()),
                List.copyOf(service.lookups().running()));
    }

    private Reply lookUp(DeployedModel model, String key, boolean forwarded) {
        Optional<String> owner = service.lookups().owner(key).filter(address -> !forwarded);
        if (owner.isPresent()) {
            return peers.ask(owner.get(), pathOf(model) + "/keys?key=" + Peers.encode(key))
                    .join();
        }
        return service.lookups()
                .find(model.name(), key, TOP)
                .map(Reply::json)
                .orElseGet(() -> Reply.error(404, "this key has no open sequence"));
    }

    @Override
    public void close() {
        pulse.close();
        searches.close();
    }
}
