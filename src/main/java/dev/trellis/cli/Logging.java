package dev.trellis.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs to standard error. It is set up in code, which starts faster than XML and leaves the library's users alone. */
final class Logging {
    /** These tell of normal events as warnings and errors, or say again what Trellis reports in one line. */
    private static final List<String> CHATTY = List.of(
            "io.javalin.Javalin",
            "org.apache.kafka.clients.NetworkClient",
            "org.apache.kafka.clients.admin",
            "org.apache.kafka.clients.ClientUtils",
            "org.apache.kafka.common.network",
            "org.apache.kafka.streams.KafkaStreams",
            "org.apache.kafka.streams.processor.internals.TaskManager",
            "org.apache.kafka.clients.consumer.internals.OffsetFetcherUtils");

    private Logging() {}

    static void configure() {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        if (System.getProperty("logback.configurationFile") != null) {
            return;
        }
        context.reset();
        Line layout = new Line();
        layout.start();
        ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
        console.setContext(context);
        console.setTarget("System.err");
        console.setLayout(layout);
        String kafka = System.getenv("TRELLIS_KAFKA_LOG");
        if (kafka == null) {
            console.addFilter(new NoRetriedRequests());
        }
        console.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(console);
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.toLevel(kafka, Level.ERROR));
        context.getLogger("dev.trellis").setLevel(Level.INFO);
        CHATTY.forEach(name -> context.getLogger(name).setLevel(kafka == null ? Level.OFF : null));
    }

    /** Kafka logs these as errors, although the sender retries and nothing is lost. */
    private static final class NoRetriedRequests extends Filter<ILoggingEvent> {
        private static final Map<String, String> BY_LOGGER = Map.of(
                "kafka.server.ReplicaManager",
                ".OutOfOrderSequenceException",
                "kafka.server.ControllerApis",
                ".NotControllerException",
                // Of two instances that start together, one fences the other, which then tries again.
                "org.apache.kafka.clients.producer.internals.Sender",
                ".ProducerFencedException");

        @Override
        public FilterReply decide(ILoggingEvent event) {
            String name = BY_LOGGER.get(event.getLoggerName());
            IThrowableProxy cause = event.getThrowableProxy();
            boolean retried =
                    name != null && cause != null && (cause.getClassName() + cause.getMessage()).contains(name);
            return retried ? FilterReply.DENY : FilterReply.NEUTRAL;
        }
    }

    private static final class Line extends LayoutBase<ILoggingEvent> {
        @Override
        public String doLayout(ILoggingEvent event) {
            boolean own = event.getLoggerName().startsWith("dev.trellis");
            String cause = event.getThrowableProxy() == null
                    ? ""
                    : own || System.getenv("TRELLIS_KAFKA_LOG") != null
                            ? "\n" + ThrowableProxyUtil.asString(event.getThrowableProxy())
                            : " (" + event.getThrowableProxy().getMessage() + ")";
            return event.getInstant().truncatedTo(ChronoUnit.MILLIS) + " " + event.getLevel() + " "
                    + (own ? "" : event.getLoggerName() + ": ") + event.getFormattedMessage() + cause + "\n";
        }
    }
}
