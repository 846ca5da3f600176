package dev.trellis.engine.state;

/** The port to timers. A deadline fires once all input from before its time has been handled. */
public interface Deadlines {
    long NEVER = Long.MAX_VALUE;

    /** For input that has an end, where nothing needs to be timed out. */
    Deadlines NONE = (key, from, to) -> {};

    /** Moves a key's deadline. Either time may be {@link #NEVER}. */
    void move(KeyedStore.Key key, long from, long to);

    /** When this process took the partition over. A deadline before then passed while nobody may have been watching. */
    default long watchedSince() {
        return 0;
    }
}
