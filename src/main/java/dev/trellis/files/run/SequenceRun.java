package dev.trellis.files.run;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.UserError;
import dev.trellis.files.read.EventRow;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.text.Text;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Runs an HMM that learns nothing, and joins each event's belief with the state that is decoded for it later. */
public final class SequenceRun implements AutoCloseable {
    private final Symbols states;
    private final Listener listener;
    private final WaitingRows rows;
    private final LocalRun run;
    private final KeyedStore chains;
    private final @Nullable FileSmoothing smoothing;
    private final Map<String, Long> unknown = new TreeMap<>();
    private Row stepped = Row.of();
    private long changes;
    private long alerts;
    private long restarts;

    /**
     * What is wanted for each event.
     *
     * @param top how many states a belief lists
     * @param forecast how many steps ahead a belief looks, or 0
     * @param kept how many of the listener's numbers wait with each row
     */
    public record Detail(int top, int forecast, boolean smooth, int kept) {}

    /** Is told what becomes of each event. */
    public interface Listener {
        /**
         * An event has been taken, in the order of its sequence.
         *
         * @param previousLabel the last label before it in the same sequence
         * @return the numbers to keep until its state is decided
         */
        double[] believed(Result.Belief belief, Row row, int label, int previousLabel);

        /** An event's state is final. These come in input order. */
        void decided(DecodedRow row);

        void rejected(long line, Result.Rejection rejection);
    }

    /** The first and last undecided rows of a key, or 0, and the last label of its sequence. */
    private static final class Chain {
        static final KeyedStore.Codec<Chain> CODEC = new KeyedStore.Codec<>() {
            @Override
            public Class<Chain> type() {
                return Chain.class;
            }

            @Override
            public void write(Chain chain, Packer packer) {
                packer.putLong(chain.first).putLong(chain.last).putInt(chain.label);
            }

            @Override
            public Chain read(ByteBuffer in, int format) {
                Chain chain = new Chain();
                chain.first = in.getLong();
                chain.last = in.getLong();
                chain.label = in.getInt();
                return chain;
            }

            @Override
            public int footprint(Chain chain) {
                return 40;
            }
        };

        long first;
        long last;
        int label = DecodedRow.NO_LABEL;
    }

    public SequenceRun(Model model, Detail detail, Listener listener) {
        this(model, detail, listener, Set.of(HmmSettings.BELIEFS, HmmSettings.DECODED));
    }

    /** A run that also scores anomalies, for {@link #alerts}. */
    public static SequenceRun countingAlerts(Model model, Detail detail, Listener listener) {
        return new SequenceRun(
                model, detail, listener, Set.of(HmmSettings.BELIEFS, HmmSettings.DECODED, HmmSettings.ALERTS));
    }

    private SequenceRun(Model model, Detail detail, Listener listener, Set<String> results) {
        HmmDefinition definition = model.as(HmmDefinition.class, HmmDefinition.KIND);
        this.listener = listener;
        states = new Symbols(definition.hmm().states());
        rows = new WaitingRows(detail.smooth ? states.size() : 0, detail.kept);
        smoothing = detail.smooth ? new FileSmoothing(definition.hmm(), rows) : null;
        Model frozen = frozen(model, results, detail.top, detail.forecast);
        run = new LocalRun(frozen, model.name(), this::take, new Monitor(), false);
        chains = run.newStore(10);
    }

    /** An HMM under its own name and version, which learns nothing and publishes these results. */
    static Model frozen(Model model, Set<String> results, int top, int forecast) {
        HmmDefinition definition = model.as(HmmDefinition.class, HmmDefinition.KIND);
        return new Model(
                model.name(),
                model.version(),
                new HmmDefinition(definition.hmm(), definition.settings().forFile(results, top, forecast)));
    }

    private final class Monitor implements ModelMonitor {
        @Override
        public void stepped(String sequence, Origin origin, Row row, double gap) {
            stepped = row;
            row.ignored().forEach(field -> unknown.merge(field, 1L, Long::sum));
            if (smoothing != null) {
                smoothing.stepped(sequence, origin, row, gap);
            }
        }

        @Override
        public void announced() {
            changes++;
        }
    }

    /**
     * Takes the next event.
     *
     * @param label a number of the caller's that fits a short, or {@link DecodedRow#NO_LABEL}
     * @param timestamp that of its record, if it came from a topic
     */
    public void observe(EventRow row, int label, long timestamp) {
        run.observe(row.key(), row.event(), rows.add(row, label), timestamp);
        rows.drain(listener::decided);
    }

    /** Ends a key's sequence. */
    public void end(String key) {
        run.end(key);
        rows.drain(listener::decided);
    }

    /** Decides all the rows that still wait. */
    public void finish() {
        for (String key = rows.firstKey(); key != null; key = rows.firstKey()) {
            end(key);
        }
    }

    /** How many changes the service would have announced. */
    public long changes() {
        return changes;
    }

    /** How many anomalies the service would have raised, if they are counted. */
    public long alerts() {
        return alerts;
    }

    /** How many events were impossible where they stood, and so began a new sequence. */
    public long restarts() {
        return restarts;
    }

    /** A sentence for each field that held symbols which the model lacks. */
    public List<String> unknownSymbols() {
        return unknown.entrySet().stream()
                .map(field -> field.getValue() + " values of " + Text.quote(field.getKey())
                        + " are none of the model's symbols, and count as missing")
                .toList();
    }

    private void take(Result result) {
        if (result instanceof Result.Rejection rejection) {
            listener.rejected(rows.refuse(rejection.origin().offset()), rejection);
            return;
        }
        if (result instanceof Result.Alert) {
            alerts++;
            return;
        }
        KeyedStore.Key key =
                new KeyedStore.Key(KeyedStore.Space.SEQUENCE, ModelId.first(""), requireNonNull(result.key()));
        Chain found = chains.get(key, Chain.CODEC);
        Chain chain = found == null ? new Chain() : found;
        if (result instanceof Result.Belief belief) {
            believe(chain, belief);
            append(chain, belief.origin().offset());
        } else if (result instanceof Result.Run decided) {
            decide(chain, decided);
        }
        chains.put(key, chain, Chain.CODEC);
    }

    private void believe(Chain chain, Result.Belief belief) {
        if (belief.count() > 1) {
            throw new UserError("the model's grace releases more events of one key at once than can each get its"
                    + " forecast; shorten grace or forecast, or use --results beliefs");
        }
        long slot = belief.origin().offset();
        int label = rows.label(slot);
        int previous = belief.index() == 0 ? DecodedRow.NO_LABEL : chain.label;
        rows.believe(slot, belief, states.indexOf(belief.state()));
        rows.keep(slot, listener.believed(belief, stepped, label, previous));
        chain.label = label == DecodedRow.NO_LABEL ? previous : label;
    }

    private void append(Chain chain, long slot) {
        if (chain.first == 0) {
            chain.first = slot;
        } else {
            rows.link(chain.last, slot);
        }
        chain.last = slot;
    }

    private void decide(Chain chain, Result.Run decided) {
        restarts += "impossible".equals(decided.closed()) ? 1 : 0;
        if (smoothing == null) {
            fill(chain, decided);
        } else {
            // No row may leave before its sequence has been smoothed.
            smoothing.decided(decided).forEach(held -> fill(chain, held));
        }
    }

    private void fill(Chain chain, Result.Run decided) {
        int state = states.indexOf(decided.state());
        for (long index = decided.from(); index <= decided.to(); index++) {
            chain.first = rows.decide(chain.first, state, decided.exact());
        }
    }

    @Override
    public void close() {
        run.close();
        rows.close();
    }
}
