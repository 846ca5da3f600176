package dev.trellis.files.evaluate;

import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.engine.event.Result;
import dev.trellis.event.Reason;
import dev.trellis.files.read.EventRow;
import dev.trellis.files.run.DecodedRow;
import dev.trellis.files.run.SequenceRun;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.Symbols;
import dev.trellis.model.Model;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Scores an HMM's beliefs and its decoded path. */
final class HmmScoring implements Scoring, SequenceRun.Listener {
    private final String name;
    private final Hmm hmm;
    private final Symbols states;
    private final Evaluation.Rejections rejections;
    private final @Nullable Readings readings;
    private final SequenceRun run;
    private final ClassifierQuality filtered = new ClassifierQuality();
    private final ClassifierQuality decoded = new ClassifierQuality();
    private final Calibration calibration = new Calibration();

    /** The states, and then the labels that are none of them. A label waits with its row as an index into this. */
    private final List<String> labels;

    private final Map<String, Integer> labelIndexes = new HashMap<>();
    private long events;
    private long rejected;
    private long rejectedAsImpossible;
    private double logLikelihood;

    HmmScoring(String name, Model model, boolean keepReadings, Evaluation.Rejections rejections) {
        this.name = name;
        this.rejections = rejections;
        hmm = model.hmm();
        states = new Symbols(hmm.states());
        labels = new ArrayList<>(hmm.states());
        readings = keepReadings ? new Readings(hmm) : null;
        int kept = readings == null ? 0 : readings.fields().size();
        run = SequenceRun.countingAlerts(model, new SequenceRun.Detail(hmm.size(), 0, false, kept), this);
    }

    @Override
    public void observe(EventRow row, @Nullable String label, long timestamp) {
        run.observe(
                row, label == null ? DecodedRow.NO_LABEL : labelIndexes.computeIfAbsent(label, this::place), timestamp);
    }

    private int place(String label) {
        int state = states.indexOf(label);
        if (state >= 0) {
            return state;
        }
        labels.add(label);
        return labels.size() - 1;
    }

    @Override
    public double[] believed(Result.Belief belief, Row row, int label, int previousLabel) {
        events++;
        logLikelihood -= belief.surprise();
        if (label != DecodedRow.NO_LABEL) {
            String truth = labels.get(label);
            String previous = previousLabel == DecodedRow.NO_LABEL ? null : labels.get(previousLabel);
            filtered.add(belief.state(), truth, belief.probabilities().of(truth), previous);
            calibration.add(belief.probability(), belief.state().equals(truth));
        }
        return row.numbers();
    }

    @Override
    public void decided(DecodedRow row) {
        if (row.label() != DecodedRow.NO_LABEL) {
            // A path is certain of its states.
            decoded.add(labels.get(row.decoded()), labels.get(row.label()), row.decoded() == row.label() ? 1 : 0);
        }
        if (readings != null) {
            readings.add(row);
        }
    }

    @Override
    public void rejected(long line, Result.Rejection rejection) {
        rejected++;
        rejectedAsImpossible += rejection.reason() == Reason.IMPOSSIBLE ? 1 : 0;
        rejections.add(name, line, rejection);
    }

    @Override
    public void end(String key) {
        run.end(key);
    }

    @Override
    public Score finish() {
        run.finish();
        Score.Sequences sequences = new Score.Sequences(
                hmm,
                logLikelihood,
                rejectedAsImpossible + run.restarts(),
                run.changes(),
                run.alerts(),
                decoded.report(),
                run.unknownSymbols(),
                readings);
        return new Score(name, events, rejected, hmm.states(), filtered.report(), calibration, Map.of(), sequences);
    }

    @Override
    public void close() {
        run.close();
    }
}
