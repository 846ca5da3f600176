package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.service.Service;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.javalin.router.EndpointNotFound;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each path answers, before there is a service and after. */
final class Routes implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

    private volatile @Nullable Service service;
    private volatile @Nullable Api api;

    void serve(Service started, Api itsApi) {
        api = itsApi;
        service = started;
    }

    void addTo(RoutesConfig routes) {
        get(routes, "/live", request -> live());
        get(routes, "/ready", request -> ready());
        get(routes, "/metrics", request -> metrics());
        get(routes, "/api/status", api((running, request) -> running.status()));
        get(routes, "/api/rejections", api((running, request) -> running.rejections()));
        get(routes, "/api/models", api((running, request) -> running.models()));
        get(routes, "/api/models/{model}", api(Api::model));
        get(routes, "/api/models/{model}/results", api(Api::results));
        get(routes, "/api/models/{model}/keys", api(Api::keys));
        get(routes, "/api/models/{model}/keys/<key>", api(Api::keys));
        get(routes, "/api/models/{model}/history", api(Api::history));
        get(routes, "/api/models/{model}/history/<key>", api(Api::history));
        get(routes, "/", request -> Pages.get("/index.html"));
        get(routes, "/{file}", request -> Pages.get(request.path()));
        routes.exception(
                EndpointNotFound.class,
                (e, request) -> Reply.error(404, "no such page").send(request));
        routes.exception(
                HttpResponseException.class,
                (e, request) -> Reply.error(e.getStatus(), String.valueOf(e.getMessage()))
                        .send(request));
        routes.exception(Exception.class, (e, request) -> {
            LOG.error("A request failed", e);
            Reply.error(500, "the request failed; the service's log has the cause")
                    .send(request);
        });
    }

    /** HEAD gets the handler too, because Javalin would otherwise answer it with 200 whatever the service's health. */
    private static void get(RoutesConfig routes, String path, Function<Context, Reply> answer) {
        Handler handler = request -> answer.apply(request).send(request);
        routes.get(path, handler).head(path, handler);
    }

    private Function<Context, Reply> api(BiFunction<Api, Context, Reply> answer) {
        return request -> {
            Api running = api;
            return running == null
                    ? Reply.error(503, "starting")
                    : running.orUnavailable(() -> answer.apply(running, request));
        };
    }

    private Reply live() {
        Service running = service;
        return running == null || running.isLive() ? Reply.text(200, "live") : Reply.text(503, "failed");
    }

    private Reply ready() {
        Service running = service;
        String problem = running == null ? "starting" : running.problem();
        return problem == null
                ? Reply.text(200, "ready")
                : Reply.text(503, running == null || running.isLive() ? problem : "failed");
    }

    private Reply metrics() {
        Service running = service;
        return running == null
                ? Reply.text(503, "starting")
                : new Reply(
                        200,
                        "text/plain; version=0.0.4; charset=utf-8",
                        running.meters().scrape().getBytes(UTF_8));
    }

    @Override
    public void close() {
        Optional.ofNullable(api).ifPresent(Api::close);
    }
}
