package dev.trellis.engine.sequence;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.hmm.Decoder;
import dev.trellis.internal.anomaly.AnomalyDetector;
import dev.trellis.internal.anomaly.SurpriseHistory;
import dev.trellis.internal.field.Row;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Raises a key's alerts: for an anomaly, and when it goes silent or resumes. */
final class Alerts {
    private final ResultSink results;

    /** Null if the model publishes no alerts. */
    private final @Nullable AnomalyDetector detector;

    /** In milliseconds, or 0 if keys never go silent. */
    private final long silentAfter;

    Alerts(HmmDefinition model, ResultSink results) {
        HmmSettings settings = model.settings();
        this.results = results;
        detector = settings.publish().contains(HmmSettings.ALERTS)
                ? new AnomalyDetector(model.hmm(), settings.anomalyThreshold())
                : null;
        silentAfter =
                settings.silentAfter() == null ? 0 : settings.silentAfter().toMillis();
    }

    /** Judges the step that a key has just taken. */
    void stepped(Subject subject, KeyState keyState, Decoder decoder, Row row, boolean impossible) {
        if (keyState.silent) {
            keyState.silent = false;
            publish(subject, keyState, Result.Alert.Kind.RESUMED, null);
        }
        if (detector != null) {
            SurpriseHistory history = keyState.surprises == null ? detector.start() : keyState.surprises;
            keyState.surprises = history;
            AnomalyDetector.Anomaly anomaly = detector.observe(history, decoder, decoder.lastRow(row), impossible);
            if (anomaly != null) {
                publish(subject, keyState, Result.Alert.Kind.ANOMALY, anomaly);
            }
        }
    }

    /** When a key goes silent, if no event comes. One with held events has a step still to take. */
    long silenceDue(KeyState keyState) {
        return silentAfter == 0 || keyState.silent || keyState.decoder == null || !keyState.held.isEmpty()
                ? Deadlines.NEVER
                : Math.max(keyState.waitStart, keyState.silenceRestart) + silentAfter;
    }

    /**
     * Raises a silent alert if one is due by the input's watermark. If it fell due while the service was away, the key may have had
     * no broker to write to, so its wait begins anew.
     */
    void checkSilence(KeyUpdate update, long watermark, long watchedSince) {
        KeyState keyState = update.keyState;
        if (silenceDue(keyState) < watchedSince) {
            keyState.silenceRestart = watchedSince;
        }
        if (silenceDue(keyState) <= watermark) {
            keyState.silent = true;
            publish(update.subject, keyState, Result.Alert.Kind.SILENT, null);
        }
    }

    private void publish(
            Subject subject, KeyState keyState, Result.Alert.Kind kind, AnomalyDetector.@Nullable Anomaly anomaly) {
        if (detector != null) {
            results.publish(new Result.Alert(
                    subject,
                    keyState.sequence,
                    requireNonNull(keyState.decoder).length() - 1,
                    keyState.time,
                    requireNonNull(keyState.state),
                    kind,
                    anomaly == null ? null : anomaly.score(),
                    anomaly == null ? List.of() : anomaly.fields()));
        }
    }
}
