package dev.trellis.demo;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.files.Images;
import dev.trellis.graph.Bitmap;
import dev.trellis.model.IsingDefinition;
import dev.trellis.model.Model;
import dev.trellis.service.client.Sender;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.models.ModelStore;
import dev.trellis.service.wire.Format;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Synthetic traffic for the dashboard: machines, payments with late labels, alarms, frames, and now and then a bad record. */
public final class Fleet implements AutoCloseable {
    private static final int STEPS_A_SECOND = 600;
    private static final int STEPS_A_PAYMENT = 20;
    private static final int PAYMENTS_A_LABEL = 30;
    private static final double NOISE = 0.1;

    private final Cluster cluster;
    private final RandomGenerator random = new SplittableRandom(1);
    private final Map<String, Sender> senders = new HashMap<>();
    private final Pumps pumps = new Pumps();
    private final List<Event> payments;
    private final List<Event> alarms;
    private final Bitmap floor;

    /** Publishes the models. */
    public Fleet(Cluster cluster, PrintWriter err) throws IOException {
        this.cluster = cluster;
        Map<String, Model> models = Stream.of("payments", "pump-faults", "floor")
                .collect(Collectors.toMap(name -> name, name -> Examples.model(name + ".yaml")));
        try (ModelStore store = ModelStore.create(cluster)) {
            store.put(pumps.model());
            models.values().forEach(store::put);
        }
        payments = Examples.events("payments.csv", requireNonNull(models.get("payments")), err);
        alarms = Examples.events("pump-alarms.csv", requireNonNull(models.get("pump-faults")), err);
        floor = IsingDefinition.USUAL.cut(Images.read(Examples.open("floor-noisy.png"), "floor-noisy.png"));
    }

    public void runWhile(BooleanSupplier wanted) {
        RateLimiter pace = new RateLimiter(STEPS_A_SECOND, () -> {});
        for (long step = 0; wanted.getAsBoolean(); step++) {
            pace.await();
            pumps.report(step, sender("machines")::send);
            if (step % STEPS_A_PAYMENT == 0) {
                pay(step / STEPS_A_PAYMENT);
            }
            if (step % (3 * STEPS_A_SECOND) == 0) {
                sender("pump-faults").send("pump-007", alarms.get(random.nextInt(alarms.size())));
                sender("floor")
                        .send(
                                "hall",
                                event(Map.of(
                                        "width", floor.width(), "height", floor.height(), "pixels", noisyFloor())));
            }
            if (step % (20 * STEPS_A_SECOND) == 0) {
                sender("machines").send("pump-013", event(Map.of("temperature", "sensor offline")));
            }
        }
    }

    private void pay(long number) {
        Event payment = payments.get((int) (number % payments.size()));
        sender("payments").send("till", new Event(Event.NO_TIME, "p" + number, null, payment.values()));
        long earlier = number - PAYMENTS_A_LABEL;
        if (earlier >= 0) {
            sender("payments")
                    .label(
                            "till",
                            "p" + earlier,
                            requireNonNull(payments.get((int) (earlier % payments.size()))
                                    .label()));
        }
    }

    private String noisyFloor() {
        return IntStream.range(0, floor.pixels().length)
                .mapToObj(i -> (floor.pixels()[i] > 0) != (random.nextDouble() < NOISE) ? "1" : "0")
                .collect(Collectors.joining());
    }

    private static Event event(Map<String, Object> values) {
        return new Event(Event.NO_TIME, null, null, Values.of(values));
    }

    private Sender sender(String model) {
        return senders.computeIfAbsent(model, name -> new Sender(cluster, name, Format.AVRO, 1));
    }

    @Override
    public void close() {
        senders.values().forEach(Sender::close);
    }
}
