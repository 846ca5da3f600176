package dev.trellis.engine.sequence;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.Limits;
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
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spares storing a sequence at every event. An event that only moves its sequence on is noted in a page of this journal,
 * in the event's transaction, and the sequence stays on the heap. It is stored when its oldest note is dropped, so a busy
 * key is stored once in dozens of events. Whoever next has the partition replays the notes, in silence, under the model
 * that is stored beside them.
 */
public final class StepJournal {
    private static final String MODEL = "model";
    private static final String PAGES = "page/";

    /** A page is stored again with each note added to it, so it is kept short. */
    private static final int PAGE_BYTES = 1500;

    private static final int NOTES_A_KEY = 32;
    private static final int LEAST_NOTES = 1000;
    private static final int MOST_NOTES = 250_000;

    /** The model must fit a record. A larger one's arithmetic outweighs its store anyway. */
    private static final int MOST_STATES = 128;

    private static final int MOST_PARAMETERS = 25_000;

    private final ModelId id;
    private final KeyedStore states;
    private final ArrayDeque<Page> pages = new ArrayDeque<>();
    private final Packer open = new Packer();
    private long nextPage;
    private int notes;
    private int keys;

    /** The version that the notes are for, or null if there are none. */
    private @Nullable String version;

    private static final class Page {
        final KeyedStore.Key key;

        /** The sequences whose first note since they were stored is here. */
        final List<KeyedStore.Key> opened = new ArrayList<>();

        int notes;

        Page(KeyedStore.Key key) {
            this.key = key;
        }
    }

    /** Takes up what the partition's last owner left. It writes nothing, so it needs no transaction. */
    public StepJournal(ModelId id, KeyedStore states, ModelMonitor monitor) {
        this.id = id;
        this.states = states;
        StoredValue.Payload found = states.get(key(MODEL), KeyedStore.BYTES);
        if (found != null) {
            ByteBuffer stored = found.bytes();
            String storedVersion = Packer.text(stored);
            version = storedVersion;
            replay(
                    new Model(
                            id.name(),
                            storedVersion,
                            ModelFiles.parseJson(Packer.text(stored)).definition()),
                    monitor);
        }
    }

    public static boolean suits(HmmDefinition model) {
        Hmm hmm = model.hmm();
        return model.settings().learn() == null
                && hmm.size() <= MOST_STATES
                && hmm.features().stream()
                                .mapToLong(feature -> 2L * feature.density().freeParameters() * hmm.size())
                                .sum()
                        <= MOST_PARAMETERS
                && model.document().toJson(false).length < Limits.RECORD_BYTES / 2;
    }

    private KeyedStore.Key key(String part) {
        return new KeyedStore.Key(KeyedStore.Space.STEPS, id, part);
    }

    private void replay(Model model, ModelMonitor monitor) {
        HmmDefinition definition = model.as(HmmDefinition.class, HmmDefinition.KIND);
        Stepper stepper = new Stepper(
                id.name(),
                definition.settings(),
                silent(monitor),
                Stepper.Lessons.NONE,
                new Workspace(definition.hmm()));
        KeyStateCodec codec = new KeyStateCodec(id, states);
        codec.prefer(stepper.workspace());
        for (String stored : states.names(KeyedStore.Space.STEPS, id, PAGES, Integer.MAX_VALUE)) {
            StoredValue.Payload in =
                    stored.matches(PAGES + "[0-9a-f]{16}") ? states.get(key(stored), KeyedStore.BYTES) : null;
            if (in != null) {
                nextPage = HexFormat.fromHexDigitsToLong(stored.substring(PAGES.length()));
                Page page = newPage();
                while (in.bytes().hasRemaining()) {
                    count(page, replay(in.bytes(), model, stepper, codec));
                }
            }
        }
    }

    /** Publishes nothing, and tells the monitor only what its gauges need. */
    private static ResultSink silent(ModelMonitor monitor) {
        return new ResultSink() {
            @Override
            public void publish(Result result) {}

            @Override
            public ModelMonitor monitor(String model) {
                return new ModelMonitor() {
                    @Override
                    public void moved(@Nullable String from, @Nullable String to) {
                        monitor.moved(from, to);
                    }
                };
            }
        };
    }

    /** Applies a note, unless its sequence was stored after it. Returns the key if this is its first note since. */
    private KeyedStore.@Nullable Key replay(ByteBuffer in, Model model, Stepper stepper, KeyStateCodec codec) {
        KeyedStore.Key key = codec.key(Packer.text(in));
        String sequence = Packer.text(in);
        long index = in.getLong();
        long[] times = {in.getLong(), in.getLong(), in.getLong(), in.getLong()};
        double[] numbers = new double[model.definition().fields().size()];
        Packer.doubles(in, numbers, numbers.length);
        KeyState keyState = states.get(key, codec);
        if (keyState == null
                || keyState.decoder == null
                || keyState.decoder.length() != index
                || !keyState.sequence.equals(sequence)) {
            return null;
        }
        Subject subject = new Subject(key.name(), id.name(), model.version());
        stepper.apply(
                subject,
                keyState,
                new Event(Event.NO_TIME, null, null, Values.of(Map.of())),
                Row.of(numbers),
                new Origin("", 0, 0, times[0], -1, null));
        stepper.decide(subject, keyState);
        keyState.appliedTime = times[1];
        keyState.recordTimestamp = times[2];
        keyState.waitStart = times[3];
        return states.defer(key, keyState, codec) ? key : null;
    }

    /** Notes the event that a sequence has just taken, in place of storing the sequence. */
    void note(Model model, KeyedStore.Key key, KeyState keyState, KeyStateCodec codec, double[] numbers) {
        if (version == null) {
            version = model.version();
            states.put(
                    key(MODEL),
                    new Packer()
                            .putText(version)
                            .putOptionalBytes(model.document().toJson(false)));
        }
        boolean first = states.defer(key, keyState, codec);
        Page page = openPage();
        open.putText(key.name())
                .putText(keyState.sequence)
                .putLong(requireNonNull(keyState.decoder).length() - 1)
                .putLong(keyState.time)
                .putLong(keyState.appliedTime)
                .putLong(keyState.recordTimestamp)
                .putLong(keyState.waitStart)
                .putDoubles(numbers, numbers.length);
        states.put(page.key, open);
        count(page, first ? key : null);
        while (pages.size() > 1 && notes > Math.min(MOST_NOTES, LEAST_NOTES + NOTES_A_KEY * keys)) {
            dropOldestPage();
        }
    }

    private Page openPage() {
        // After a replay nothing is open, and the last stored page is left as it is.
        if (pages.isEmpty() || open.size() == 0 || open.size() > PAGE_BYTES) {
            open.clear();
            return newPage();
        }
        return pages.getLast();
    }

    private Page newPage() {
        pages.add(new Page(key(PAGES + HexFormat.of().toHexDigits(nextPage++))));
        return pages.getLast();
    }

    private void count(Page page, KeyedStore.@Nullable Key opened) {
        page.notes++;
        notes++;
        if (opened != null) {
            page.opened.add(opened);
            keys++;
        }
    }

    private void dropOldestPage() {
        Page page = pages.remove();
        page.opened.forEach(states::flush);
        states.delete(page.key);
        notes -= page.notes;
        keys -= page.opened.size();
    }

    /** Stores every sequence and drops all notes, unless they are for this version. Null is no version at all. */
    public void switchTo(@Nullable String wanted) {
        if (version != null && !version.equals(wanted)) {
            while (!pages.isEmpty()) {
                dropOldestPage();
            }
            states.delete(key(MODEL));
            version = null;
        }
    }
}
