package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Subject;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.field.Row;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The step stage: advances a key's {@link Decoder} by one row, and starts and ends its sequences. */
final class SequenceDecoder {
    private final long maxLag;
    private final SequenceLearner learner;
    private final SequencePublisher publisher;
    private Workspace workspace;

    SequenceDecoder(Workspace workspace, long maxLag, SequenceLearner learner, SequencePublisher publisher) {
        this.workspace = workspace;
        this.maxLag = maxLag;
        this.learner = learner;
        this.publisher = publisher;
    }

    Workspace workspace() {
        return workspace;
    }

    /** Each sequence moves to this model at its next step. */
    void use(Workspace newer) {
        workspace = newer;
    }

    /**
     * Applies a row. If the key's sequence cannot take it, that sequence ends and the row starts a new one.
     *
     * @return the decoder that took the row
     * @throws BadEvent if the row cannot start a sequence either
     */
    Decoder step(
            Subject subject,
            KeyState keyState,
            Row row,
            long time,
            boolean own,
            @Nullable String label,
            Origin origin) {
        Decoder decoder = keyState.decoder;
        boolean sameStates = decoder != null && moveToCurrentModel(subject, keyState, decoder);
        if (decoder != null && sameStates && !keyState.version.equals(subject.version())) {
            decoder.assumeLastTime(workspace.hmm().dynamics().isContinuous() ? keyState.time : keyState.appliedTime);
        }
        if (decoder == null || !sameStates || !observe(keyState, decoder, row, time, own)) {
            requirePossibleStart(row, time, own);
            end(subject, keyState, sameStates ? "impossible" : "model_changed");
            decoder = new Decoder(workspace);
            keyState.decoder = decoder;
            keyState.sequence = origin.id();
            observe(keyState, decoder, row, time, own);
        }
        learner.afterStep(keyState, decoder.lastRow(row), label);
        keyState.version = subject.version();
        keyState.time = time;
        return decoder;
    }

    private void requirePossibleStart(Row row, long time, boolean own) {
        // It throws if the event lacks a time that the model needs, while nothing has changed yet.
        workspace.hmm().dynamics().gap(Event.NO_TIME, time, own);
        if (!workspace.canStart(row.numbers(), time)) {
            throw new BadEvent(
                    Reason.IMPOSSIBLE,
                    "the model gives these values probability zero, both here and at the start of a sequence");
        }
    }

    /** Returns false if the row has probability zero here. */
    private boolean observe(KeyState keyState, Decoder decoder, Row row, long time, boolean own) {
        learner.beforeStep(keyState, decoder);
        decoder.setMaxLag(maxLag);

        return decoder.observe(row.numbers(), 0, time, own, time);
    }

    /** Returns false if the current model has other state names, so that the sequence cannot continue under it. */
    private boolean moveToCurrentModel(Subject subject, KeyState keyState, Decoder decoder) {
        if (decoder.hmm().equals(workspace.hmm())) {
            return true;
        }
        List<String> before = decoder.hmm().states();
        List<String> now = workspace.hmm().states();
        if (!before.equals(now) && !Set.copyOf(before).equals(Set.copyOf(now))) {
            return false;
        }
        publisher.publishRuns(subject, keyState, decoder, decoder.decidedLazily(), null);
        decoder.moveTo(workspace);
        keyState.learningWindow = before.equals(now) ? keyState.learningWindow : null;
        return true;
    }

    /** Ends the key's sequence, if it has one, and publishes the rest of its path. */
    void end(Subject subject, KeyState keyState, String cause) {
        Decoder decoder = keyState.decoder;
        if (decoder != null) {
            learner.beforeEnd(keyState);
            publisher.publishEnd(subject, keyState, decoder, cause);
        }
        keyState.decoder = null;
        keyState.learningWindow = null;
        keyState.state = null;
        keyState.announced = null;
    }
}
