package dev.trellis.engine.sequence;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.engine.state.PagedLog;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.internal.field.Row;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A write-ahead log of one model's steps in one partition, which avoids storing a key's whole state at every event.
 *
 * <p>An update that meets the {@link ReplayCondition} is appended here, in its event's transaction, and the key's new
 * state stays on the heap. That state is stored when the page with the key's oldest entry is deleted, so a busy key is
 * stored once in dozens of events. The partition's next owner replays the entries without publishing anything, under
 * the copy of the model that is stored with them.
 */
public final class StepJournal {
    private static final String MODEL = "model";
    private static final String PAGES = "page/";

    // The journal may grow with the number of keys that depend on it, between these bounds.
    private static final int ENTRIES_PER_KEY = 32;
    private static final int MIN_ENTRIES = 1000;
    private static final int MAX_ENTRIES = 250_000;

    private final ModelId id;
    private final KeyedStore store;
    private final PagedLog log;

    /** One for each page of the log, in the same order. */
    private final ArrayDeque<PageSummary> pages = new ArrayDeque<>();

    private int entries;
    private int deferredKeys;

    /** The version of the model that the entries are for, or null if there are none. */
    private @Nullable String version;

    private static final class PageSummary {
        /** The keys whose oldest needed entry is in this page. They must be stored before the page is deleted. */
        final List<KeyedStore.Key> deferredKeys = new ArrayList<>();

        int entries;
    }

    /** Replays what the partition's last owner left. It writes nothing, so it needs no transaction. */
    public StepJournal(ModelId id, KeyedStore store, ModelMonitor monitor) {
        this.id = id;
        this.store = store;
        log = new PagedLog(store, number -> key(PAGES + HexFormat.of().toHexDigits(number)));
        StoredValue.Payload found = store.get(key(MODEL), KeyedStore.BYTES);
        if (found != null) {
            String storedVersion = Packer.text(found.bytes());
            version = storedVersion;
            Model model = ModelFiles.parseJson(Packer.text(found.bytes()));
            new Replay(storedVersion, model.as(HmmDefinition.class, HmmDefinition.KIND), monitor).run();
        }
    }

    private KeyedStore.Key key(String name) {
        return new KeyedStore.Key(KeyedStore.Space.STEPS, id, name);
    }

    /** Records the step that a key has just taken, in place of storing its state. */
    void append(Model model, KeyedStore.Key key, KeyState keyState, KeyStateCodec codec, Row row) {
        if (version == null) {
            storeModel(model);
        }
        boolean newlyDeferred = store.defer(key, keyState, codec);
        log.beginEntry()
                .putText(key.name())
                .putText(keyState.sequence)
                .putLong(requireNonNull(keyState.decoder).length() - 1)
                .putLong(keyState.time)
                .putLong(keyState.appliedTime)
                .putLong(keyState.recordTimestamp)
                .putLong(keyState.waitStart)
                .putDoubles(row.numbers(), row.numbers().length);
        log.endEntry();
        countEntry(newlyDeferred ? key : null);
        while (pages.size() > 1 && entries > Math.min(MAX_ENTRIES, MIN_ENTRIES + ENTRIES_PER_KEY * deferredKeys)) {
            deleteOldestPage();
        }
    }

    private void storeModel(Model model) {
        version = model.version();
        store.put(
                key(MODEL),
                new Packer().putText(version).putOptionalBytes(model.document().toJson(false)));
    }

    /** Counts an entry of the log's newest page. */
    private void countEntry(KeyedStore.@Nullable Key newlyDeferred) {
        if (pages.size() < log.pageCount()) {
            pages.add(new PageSummary());
        }
        PageSummary page = pages.getLast();
        page.entries++;
        entries++;
        if (newlyDeferred != null) {
            page.deferredKeys.add(newlyDeferred);
            deferredKeys++;
        }
    }

    private void deleteOldestPage() {
        PageSummary page = pages.remove();
        page.deferredKeys.forEach(store::flush);
        log.deleteOldestPage();
        entries -= page.entries;
        deferredKeys -= page.deferredKeys.size();
    }

    /** Stores every deferred key and empties the journal, unless it is for this version. Null empties it in any case. */
    public void switchTo(@Nullable String wanted) {
        if (version != null && !version.equals(wanted)) {
            while (!pages.isEmpty()) {
                deleteOldestPage();
            }
            store.delete(key(MODEL));
            version = null;
        }
    }

    /** Brings the stored keys up to date on the heap, by passing the stored entries through the pipeline again. */
    private final class Replay {
        private final String modelVersion;
        private final int fields;
        private final EventPipeline pipeline;
        private final KeyStateCodec codec = new KeyStateCodec(id, store);

        Replay(String modelVersion, HmmDefinition model, ModelMonitor monitor) {
            this.modelVersion = modelVersion;
            fields = model.fields().size();
            pipeline = new EventPipeline(id.name(), model, SequenceLearner.NONE, new GaugesOnly(monitor), false);
            codec.prefer(pipeline.workspace());
        }

        void run() {
            for (String name : store.names(KeyedStore.Space.STEPS, id, PAGES, Integer.MAX_VALUE)) {
                if (name.matches(PAGES + "[0-9a-f]{16}")) {
                    long number = HexFormat.fromHexDigitsToLong(name.substring(PAGES.length()));
                    log.restore(number, page -> countEntry(replayEntry(page.bytes())));
                }
            }
        }

        /** Applies an entry, unless its key was stored after it. Returns the key if this entry newly deferred it. */
        private KeyedStore.@Nullable Key replayEntry(ByteBuffer in) {
            KeyedStore.Key key = codec.key(Packer.text(in));
            String sequence = Packer.text(in);
            long index = in.getLong();
            long time = in.getLong();
            long appliedTime = in.getLong();
            long recordTimestamp = in.getLong();
            long waitStart = in.getLong();
            double[] numbers = new double[fields];
            Packer.doubles(in, numbers, fields);
            KeyState keyState = store.get(key, codec);
            if (keyState == null || !keyState.expects(sequence, index)) {
                return null;
            }
            pipeline.replay(
                    new Subject(key.name(), id.name(), modelVersion),
                    keyState,
                    Row.of(numbers),
                    time,
                    time == appliedTime);
            keyState.appliedTime = appliedTime;
            keyState.recordTimestamp = recordTimestamp;
            keyState.waitStart = waitStart;
            return store.defer(key, keyState, codec) ? key : null;
        }
    }

    /** Drops results and counts, which the first run of a step has reported. It keeps the gauges of keys by state right. */
    private record GaugesOnly(ModelMonitor gauges) implements ResultSink, ModelMonitor {
        @Override
        public void publish(Result result) {}

        @Override
        public ModelMonitor monitor(String model) {
            return this;
        }

        @Override
        public void moved(@Nullable String from, @Nullable String to) {
            gauges.moved(from, to);
        }
    }
}
