package dev.trellis.files.run;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Values;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Smoother;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps each sequence's events until it ends, and then gives its rows their forward-backward probabilities. */
final class FileSmoothing {
    private final Hmm hmm;
    private final Smoother smoother;
    private final WaitingRows rows;

    /** The rows that have been read but not applied, which a grace period may put in another order. */
    private final Map<Long, Values> expected = new HashMap<>();

    private final Map<String, Open> sequences = new HashMap<>();

    private record Open(ObservationSequence events, LongArrayList slots, List<Result.Run> runs) {}

    FileSmoothing(Hmm hmm, WaitingRows rows) {
        this.hmm = hmm;
        this.rows = rows;
        smoother = new Smoother(hmm);
    }

    void expect(long slot, Values values) {
        expected.put(slot, values);
    }

    void applied(String sequence, long slot) {
        Open open = sequences.computeIfAbsent(
                sequence,
                unknown ->
                        new Open(new ObservationSequence(hmm.fields().size()), new LongArrayList(), new ArrayList<>()));
        open.events.add(hmm.read(requireNonNull(expected.remove(slot))).numbers(), ObservationSequence.UNLABELLED);
        open.slots.add(slot);
    }

    /** Takes a run, and gives back all of its sequence's once the last has come. */
    List<Result.Run> decided(Result.Run run) {
        Open open = requireNonNull(sequences.get(run.sequence()));
        open.runs.add(run);
        if (run.closed() == null) {
            return List.of();
        }
        sequences.remove(run.sequence());
        smoother.smooth(open.events, (index, probabilities) -> rows.smooth(open.slots.getLong(index), probabilities));
        return open.runs;
    }
}
