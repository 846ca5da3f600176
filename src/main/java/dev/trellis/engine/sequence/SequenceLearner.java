package dev.trellis.engine.sequence;

import dev.trellis.hmm.Decoder;
import dev.trellis.internal.field.Row;
import org.jspecify.annotations.Nullable;

/** Is told of each step of a sequence, so that a model can learn from it. */
interface SequenceLearner {
    /** For a model that does not learn. It drops the events that an earlier version had collected. */
    SequenceLearner NONE = new SequenceLearner() {
        @Override
        public void beforeStep(KeyState keyState, Decoder decoder) {
            keyState.learningWindow = null;
        }

        @Override
        public void afterStep(KeyState keyState, Row row, @Nullable String label) {}

        @Override
        public void beforeEnd(KeyState keyState) {}
    };

    /** The decoder is about to take an event. If that turns out to be impossible, no {@link #afterStep} follows. */
    void beforeStep(KeyState keyState, Decoder decoder);

    void afterStep(KeyState keyState, Row row, @Nullable String label);

    void beforeEnd(KeyState keyState);
}
