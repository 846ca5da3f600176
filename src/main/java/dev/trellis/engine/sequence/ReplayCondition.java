package dev.trellis.engine.sequence;

import dev.trellis.engine.handler.Ports;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.Limits;
import dev.trellis.model.HmmDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an update may be written to the {@link StepJournal} in place of the key's whole state.
 *
 * <p><b>Invariant:</b> at every commit, a key's stored state plus a replay of its journal entries equals its state on
 * the heap. An entry holds one row and four times, and its replay is one step under the model that the journal stores.
 * So an update is replayable only if it was exactly one step of an open sequence under that model, and changed nothing
 * but what that step and those times set. Every other update must store the whole state.
 *
 * <p>A new field of {@link KeyState} must therefore be set by the step, be written in the entry, or be checked here.
 *
 * <p>A handler has one instance, and reuses it for each update.
 */
final class ReplayCondition {
    // The journal stores the model in one record. A larger model's arithmetic costs more than storing its keys anyway.
    private static final int MAX_STATES = 128;
    private static final int MAX_PARAMETERS = 25_000;

    private final boolean modelQualifies;

    // The key as it was before the update. The decoder is null if the update cannot be replayable.
    private @Nullable Decoder decoder;
    private long length;
    private boolean everRerouted;
    private RecentEvents recent = RecentEvents.NONE;

    ReplayCondition(HmmDefinition model, Ports ports) {
        // Outside the service nobody takes over the store, so nobody would replay the journal.
        boolean hasNextOwner = ports.exchange().shared();
        // A replay drops every run that is final, so the first run of the step must not have put any off.
        boolean publishesAtOnce = ports.results().urgent();
        modelQualifies = hasNextOwner && publishesAtOnce && stepsAreRepeatable(model) && fitsInOneRecord(model);
    }

    /** Learning changes the model between steps, and a grace period changes the held events. An entry has neither. */
    private static boolean stepsAreRepeatable(HmmDefinition model) {
        return model.settings().learn() == null && model.settings().grace().toMillis() == 0;
    }

    private static boolean fitsInOneRecord(HmmDefinition model) {
        Hmm hmm = model.hmm();
        long parameters = hmm.features().stream()
                .mapToLong(feature -> 2L * feature.density().freeParameters() * hmm.size())
                .sum();
        return hmm.size() <= MAX_STATES
                && parameters <= MAX_PARAMETERS
                && model.document().toJson(false).length < Limits.RECORD_BYTES / 2;
    }

    /** Call this before the update changes anything. A replay lists no key, so one that is yet to be listed must be stored. */
    void begin(KeyUpdate update, boolean listed) {
        KeyState keyState = update.keyState;
        // An earlier version of the model may have left held events, or a decoder that has yet to move to this one.
        boolean qualifies = modelQualifies
                && listed
                && keyState.lateEvents == 0
                && keyState.held.isEmpty()
                && keyState.version.equals(update.subject.version());
        decoder = qualifies ? keyState.decoder : null;
        length = decoder == null ? 0 : decoder.length();
        everRerouted = keyState.everRerouted;
        recent = keyState.recent;
    }

    /** Whether replaying the update's last row would reproduce all that it has changed since {@link #begin}. */
    boolean holds(KeyUpdate update, boolean deadlineMoved) {
        KeyState keyState = update.keyState;
        boolean oneStep = decoder != null && decoder.equals(keyState.decoder) && decoder.length() == length + 1;
        // An entry tells an event's own time from its record's by whether it is the applied time.
        boolean timeIsClear = update.lastWasTimed == (keyState.time == keyState.appliedTime);
        boolean sameOtherwise =
                keyState.everRerouted == everRerouted && keyState.recent.equals(recent) && keyState.lateEvents == 0;
        return oneStep && timeIsClear && !deadlineMoved && sameOtherwise;
    }
}
