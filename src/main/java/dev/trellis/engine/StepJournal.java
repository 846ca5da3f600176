package dev.trellis.engine;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.Event;
import dev.trellis.event.Limits;
import dev.trellis.event.Origin;
import dev.trellis.event.Packer;
import dev.trellis.event.Result;
import dev.trellis.event.Stored;
import dev.trellis.event.Subject;
import dev.trellis.event.Values;
import dev.trellis.feature.Row;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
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
final class StepJournal {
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
    private final States states;
    private final ArrayDeque<Page> pages = new ArrayDeque<>();
    private final Packer open = new Packer();
    private long nextPage;
    private int notes;
    private int keys;

    /** The version that the notes are for, or null if there are none. */
    private @Nullable String version;

    private static final class Page {
        final States.Key key;

        /** The sequences whose first note since they were stored is here. */
        final List<States.Key> opened = new ArrayList<>();

        int notes;

        Page(States.Key key) {
            this.key = key;
        }
    }

    /** Takes up what the partition's last owner left. It writes nothing, so it needs no transaction. */
    StepJournal(ModelId id, States states, Monitor monitor) {
        this.id = id;
        this.states = states;
        Stored.Payload found = states.get(key(MODEL), States.BYTES);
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

    static boolean suits(HmmDefinition model) {
        Hmm hmm = model.hmm();
        return model.settings().learn() == null
                && hmm.size() <= MOST_STATES
                && hmm.features().stream()
                                .mapToLong(feature -> 2L * feature.parameters() * hmm.size())
                                .sum()
                        <= MOST_PARAMETERS
                && model.document().toJson(false).length < Limits.RECORD_BYTES / 2;
    }

    private States.Key key(String part) {
        return new States.Key(States.Space.STEPS, id, part);
    }

    private void replay(Model model, Monitor monitor) {
        HmmDefinition definition = model.as(HmmDefinition.class, HmmDefinition.KIND);
        Stepper stepper = new Stepper(
                id.name(),
                definition.settings(),
                silent(monitor),
                Stepper.Lessons.NONE,
                new Workspace(definition.hmm()));
        Tracks tracks = new Tracks(id, states);
        tracks.prefer(stepper.workspace());
        for (String stored : states.names(States.Space.STEPS, id, PAGES, Integer.MAX_VALUE)) {
            Stored.Payload in = stored.matches(PAGES + "[0-9a-f]{16}") ? states.get(key(stored), States.BYTES) : null;
            if (in != null) {
                nextPage = HexFormat.fromHexDigitsToLong(stored.substring(PAGES.length()));
                Page page = newPage();
                while (in.bytes().hasRemaining()) {
                    count(page, replay(in.bytes(), model, stepper, tracks));
                }
            }
        }
    }

    /** Publishes nothing, and tells the monitor only what its gauges need. */
    private static Results silent(Monitor monitor) {
        return new Results() {
            @Override
            public void publish(Result result) {}

            @Override
            public Monitor monitor(String model) {
                return new Monitor() {
                    @Override
                    public void moved(@Nullable String from, @Nullable String to) {
                        monitor.moved(from, to);
                    }
                };
            }
        };
    }

    /** Applies a note, unless its sequence was stored after it. Returns the key if this is its first note since. */
    private States.@Nullable Key replay(ByteBuffer in, Model model, Stepper stepper, Tracks tracks) {
        States.Key key = tracks.key(Packer.text(in));
        String sequence = Packer.text(in);
        long index = in.getLong();
        long[] times = {in.getLong(), in.getLong(), in.getLong(), in.getLong()};
        double[] numbers = new double[model.definition().fields().size()];
        Packer.doubles(in, numbers, numbers.length);
        Track track = states.get(key, tracks);
        if (track == null
                || track.decoder == null
                || track.decoder.length() != index
                || !track.sequence.equals(sequence)) {
            return null;
        }
        Subject subject = new Subject(key.name(), id.name(), model.version());
        stepper.apply(
                subject,
                track,
                new Event(Event.NO_TIME, null, null, Values.of(Map.of())),
                Row.of(numbers),
                new Origin("", 0, 0, times[0], -1, null));
        stepper.decide(subject, track);
        track.appliedTime = times[1];
        track.stamp = times[2];
        track.clock = times[3];
        return states.defer(key, track, tracks) ? key : null;
    }

    /** Notes the event that a sequence has just taken, in place of storing the sequence. */
    void note(Model model, States.Key key, Track track, Tracks tracks, double[] numbers) {
        if (version == null) {
            version = model.version();
            states.put(
                    key(MODEL),
                    new Packer()
                            .putText(version)
                            .putOptionalBytes(model.document().toJson(false)));
        }
        boolean first = states.defer(key, track, tracks);
        Page page = openPage();
        open.putText(key.name())
                .putText(track.sequence)
                .putLong(requireNonNull(track.decoder).length() - 1)
                .putLong(track.time)
                .putLong(track.appliedTime)
                .putLong(track.stamp)
                .putLong(track.clock)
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

    private void count(Page page, States.@Nullable Key opened) {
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
    void switchTo(@Nullable String wanted) {
        if (version != null && !version.equals(wanted)) {
            while (!pages.isEmpty()) {
                dropOldestPage();
            }
            states.delete(key(MODEL));
            version = null;
        }
    }
}
