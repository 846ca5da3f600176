package dev.trellis.files.evaluate;

import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.engine.event.Result;
import dev.trellis.event.Distribution;
import dev.trellis.files.read.EventRow;
import dev.trellis.files.run.LocalRun;
import dev.trellis.model.Model;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Scores a classifier's predictions. It is never given a label, so it learns nothing. */
final class ClassifierScoring implements Scoring {
    /** How many different probabilities are told apart for the AUC, over all classes. */
    private static final int MOST_SCORES = 1 << 19;

    /** With fewer than this for a class, probabilities of different orders of magnitude could tie. */
    private static final int LEAST_SCORES = 2048;

    private final String name;
    private final Evaluation.Rejections rejections;
    private final LocalRun run;
    private final ClassifierQuality quality = new ClassifierQuality();
    private final Calibration calibration = new Calibration();
    private final Map<String, RocArea> areas = new HashMap<>();
    private List<String> classes = List.of();
    private @Nullable String label;
    private long events;
    private long rejected;

    ClassifierScoring(String name, Model model, Evaluation.Rejections rejections) {
        this.name = name;
        this.rejections = rejections;
        run = new LocalRun(model, name, this::take);
    }

    @Override
    public void observe(EventRow row, @Nullable String label, long timestamp) {
        this.label = label;
        run.observe(row.key(), row.event(), row.line());
    }

    private void take(Result result) {
        if (result instanceof Result.Rejection rejection) {
            rejected++;
            rejections.add(name, rejection.origin().offset(), rejection);
        } else if (result instanceof Result.Classification classification) {
            events++;
            if (label != null) {
                judge(classification.predicted(), classification.probabilities(), label);
            }
        }
    }

    private void judge(@Nullable String predicted, Distribution probabilities, String truth) {
        quality.add(predicted, truth, probabilities.of(truth));
        if (predicted == null) {
            return;
        }
        calibration.add(probabilities.of(predicted), predicted.equals(truth));
        classes = probabilities.names();
        for (int i = 0; i < classes.size(); i++) {
            areas.computeIfAbsent(
                            classes.get(i),
                            unknown -> new RocArea(Math.max(LEAST_SCORES, MOST_SCORES / classes.size())))
                    .add(probabilities.values()[i], classes.get(i).equals(truth));
        }
    }

    @Override
    public Score finish() {
        Map<String, Double> byClass = new HashMap<>();
        areas.forEach((outcome, area) -> byClass.put(outcome, area.area()));
        return new Score(name, events, rejected, classes, quality.report(), calibration, byClass, null);
    }

    @Override
    public void close() {
        run.close();
    }
}
