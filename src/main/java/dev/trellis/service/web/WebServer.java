package dev.trellis.service.web;

import dev.trellis.event.UserError;
import dev.trellis.service.Service;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.net.InetAddress;
import org.apache.kafka.common.utils.Utils;
import org.eclipse.jetty.http.UriCompliance;
import org.jspecify.annotations.Nullable;

/** The HTTP server. It answers from the moment it has its port, with "not ready" until there is a service. */
public final class WebServer implements AutoCloseable {
    private final Javalin server;
    private final Routes routes = new Routes();
    private final String advertised;
    private final @Nullable String token;

    /** Listens at once, so that a port in use is found before anything else starts. */
    public WebServer(String host, int port, @Nullable String token, @Nullable String advertisedHost) {
        this.token = token;
        try {
            InetAddress address = InetAddress.getByName(host);
            if (token == null ? !address.isLoopbackAddress() : !token.matches("[!-~]+")) {
                throw new UserError(
                        token == null
                                ? "on " + host
                                        + " the dashboard and the API would be open to the network; set TRELLIS_TOKEN or --token"
                                : "the token must be ASCII letters, digits and signs, without spaces");
            }
            String name = advertisedHost != null
                    ? advertisedHost
                    : address.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostAddress() : host;
            AccessControl guard = new AccessControl(address.isLoopbackAddress(), token, name);
            server = Javalin.create(config -> configure(config, guard)).start(address.getHostAddress(), port);
            advertised = Utils.formatAddress(name, server.port());
        } catch (IOException | JavalinException e) {
            throw new UserError(
                    "cannot listen on " + host + ", port " + port + " ("
                            + rootCause(e).getMessage() + "); choose another with --port or --host",
                    e);
        }
    }

    private static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(failure.getCause());
    }

    private void configure(JavalinConfig config, AccessControl guard) {
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        // A key in a path may hold any character, and end in a slash. No path is ever resolved against a folder.
        config.router.ignoreTrailingSlashes = false;
        config.jetty.modifyHttpConfiguration(http -> http.setUriCompliance(UriCompliance.UNSAFE));
        config.routes.before(guard::check);
        routes.addTo(config.routes);
    }

    /** The host and port at which other instances reach it. */
    public String advertised() {
        return advertised;
    }

    public String url() {
        return "http://" + advertised + "/";
    }

    public void serve(Service started) {
        routes.serve(started, new Api(started, token));
    }

    @Override
    public void close() {
        server.stop();
        routes.close();
    }
}
