package dev.trellis.demo;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.event.Event;
import dev.trellis.model.Model;
import dev.trellis.service.Service;
import dev.trellis.service.client.Sender;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** The demo's real example: a century of the Nile's flow, sent through Kafka and read back as states. */
public final class NileReport {
    private static final String KEY = "aswan";
    private static final String BARS = "▁▂▃▄▅▆▇█";

    private final Service service;
    private final Cluster cluster;
    private final Model model;
    private final List<Event> years;

    public NileReport(Service service, Model model, List<Event> years) {
        this.years = years;
        this.service = service;
        this.model = model;
        cluster = service.cluster();
    }

    public void tell(PrintWriter out) throws InterruptedException {
        try (Sender sender = new Sender(cluster, model.name(), Format.AVRO, 1)) {
            years.forEach(year -> sender.send(KEY, year));
            sender.end(KEY);
            sender.flush();
        }
        service.awaitReady();
        List<String> path = path();

        out.println("The Nile's flow at Aswan, " + year(0) + " to " + year(years.size() - 1) + ": " + years.size()
                + " events through Kafka, one a year.\n");
        out.println("flow   " + bars());
        out.println("state  "
                + path.stream()
                        .map(state -> state.substring(0, 1).toUpperCase(Locale.ROOT))
                        .collect(Collectors.joining())
                + "\n");
        printStays(path, out);
        printChanges(out);
    }

    /** Reads runs until the one that closes the sequence, and gives each year's state. */
    private List<String> path() {
        List<String> path = new ArrayList<>();
        try (TopicReader reader = new TopicReader(cluster, cluster.topics().of(Channel.DECODED))) {
            while (path.size() < years.size()) {
                if (!service.isLive()) {
                    throw service.failure().join();
                }
                reader.poll(record -> {
                    JsonNode run = reader.json(record);
                    path.addAll(Collections.nCopies(
                            run.path("to").asInt() - run.path("from").asInt() + 1,
                            run.path("state").asText()));
                });
            }
        }
        return path;
    }

    private String bars() {
        DoubleSummaryStatistics range = flows(0, years.size()).summaryStatistics();
        return flows(0, years.size())
                .mapToInt(flow -> (int)
                        Math.round((flow - range.getMin()) / (range.getMax() - range.getMin()) * (BARS.length() - 1)))
                .mapToObj(level -> BARS.substring(level, level + 1))
                .collect(Collectors.joining());
    }

    private void printStays(List<String> path, PrintWriter out) {
        out.println("Decoded, the exact Viterbi path (" + cluster.topics().of(Channel.DECODED) + "):");
        for (int from = 0, to = 1; to <= path.size(); to++) {
            if (to == path.size() || !path.get(to).equals(path.get(from))) {
                out.printf(
                        Locale.ROOT,
                        "  %d to %d  %-4s  mean flow %.0f%n",
                        year(from),
                        year(to - 1),
                        path.get(from),
                        flows(from, to).average().orElseThrow());
                from = to;
            }
        }
    }

    private void printChanges(PrintWriter out) {
        out.println("Announced as it happened, from the past alone ("
                + cluster.topics().of(Channel.CHANGES) + "):");
        try (TopicReader reader = new TopicReader(cluster, cluster.topics().of(Channel.CHANGES))) {
            reader.readToEnd(record -> {
                JsonNode change = reader.json(record);
                out.printf(
                        Locale.ROOT,
                        "  in %d       %-4s  probability %.2f%n",
                        year(change.path("index").asInt()),
                        change.path("state").asText(),
                        change.path("probability").asDouble());
            });
        }
    }

    private DoubleStream flows(int from, int to) {
        return years.subList(from, to).stream()
                .mapToDouble(year -> model.hmm().read(year.values()).numbers()[0]);
    }

    private int year(int index) {
        return Instant.ofEpochMilli(years.get(index).time())
                .atZone(ZoneOffset.UTC)
                .getYear();
    }
}
