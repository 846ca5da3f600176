package dev.trellis.cli;

import dev.trellis.engine.event.Origin;
import java.io.PrintWriter;

/** Reports the events of a topic that could not be used. */
final class TopicRefusals {
    private static final int OFFSET_BITS = 46;

    private final String topic;
    private final PrintWriter err;
    private boolean any;

    TopicRefusals(String topic, PrintWriter err) {
        this.topic = topic;
        this.err = err;
    }

    /** A record's partition and offset as one number, which can stand where a file's row has its line. */
    static long place(Origin origin) {
        return ((long) origin.partition() << OFFSET_BITS) | origin.offset();
    }

    void add(Origin origin, String cause) {
        add(origin.partition(), origin.offset(), cause);
    }

    void add(long place, String cause) {
        add(place >>> OFFSET_BITS, place & ((1L << OFFSET_BITS) - 1), cause);
    }

    private void add(long partition, long offset, String cause) {
        any = true;
        err.println(topic + ", partition " + partition + ", offset " + offset + ": " + cause);
    }

    /** The exit status: 1 if any event was refused. */
    int status() {
        return any ? 1 : 0;
    }
}
