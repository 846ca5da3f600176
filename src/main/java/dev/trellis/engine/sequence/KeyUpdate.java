package dev.trellis.engine.sequence;

import dev.trellis.engine.event.KeyStatus;
import dev.trellis.engine.event.Subject;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.internal.field.Row;
import org.jspecify.annotations.Nullable;

/** A key's state while one record or deadline changes it, from loading to saving. */
final class KeyUpdate {
    final KeyedStore.Key key;
    final Subject subject;
    final KeyState keyState;

    /** Whether the store had the key before this update. */
    final boolean existed;

    /** Its status before this update. */
    final @Nullable KeyStatus before;

    /** How many more steps may each have a belief of their own. The rest share one, as a batch's rows do. */
    int beliefsLeft;

    /** The row of the last step, or null if there has been no step. */
    @Nullable
    Row lastRow;

    /** Whether the last step's event had a time of its own. */
    boolean lastWasTimed;

    KeyUpdate(KeyedStore.Key key, Subject subject, @Nullable KeyState stored, int maxBeliefs) {
        this.key = key;
        this.subject = subject;
        keyState = stored == null ? new KeyState() : stored;
        existed = stored != null;
        before = keyState.status();
        beliefsLeft = maxBeliefs;
    }
}
