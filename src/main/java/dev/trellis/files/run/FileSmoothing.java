package dev.trellis.files.run;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Smoother;
import dev.trellis.internal.field.Row;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps the rows that each sequence was stepped by, and computes their forward-backward probabilities at its end. */
final class FileSmoothing {
    private final Hmm hmm;
    private final Smoother smoother;
    private final WaitingRows rows;

    private final Map<String, Open> sequences = new HashMap<>();

    private record Open(ObservationSequence events, LongArrayList slots, List<Result.Run> runs) {}

    FileSmoothing(Hmm hmm, WaitingRows rows) {
        this.hmm = hmm;
        this.rows = rows;
        smoother = new Smoother(hmm);
    }

    void stepped(String sequence, Origin origin, Row row, double gap) {
        Open open = sequences.computeIfAbsent(
                sequence,
                unknown -> new Open(new ObservationSequence(hmm.rowWidth()), new LongArrayList(), new ArrayList<>()));
        open.events.add(row.numbers(), ObservationSequence.UNLABELLED, gap);
        open.slots.add(origin.offset());
    }

    /** Keeps a decoded run. At a sequence's last run it smooths the sequence, and returns all of its runs. */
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
