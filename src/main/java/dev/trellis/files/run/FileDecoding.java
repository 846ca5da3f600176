package dev.trellis.files.run;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.files.read.EventFile;
import dev.trellis.files.read.EventRow;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.text.Text;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes a file's sequences and writes a row for each event, in input order. */
public final class FileDecoding implements AutoCloseable {
    private static final List<String> COLUMNS = List.of(
            "key", "index", "time", "decoded", "exact", "filtered", "filteredProbability", "logLikelihood", "surprise");
    private static final int NO_LABEL = -2;

    private final EventFile file;
    private final Symbols states;
    private final RowWriter out;
    private final WaitingRows rows;
    private final LocalRun run;
    private final KeyedStore chains;
    private final @Nullable FileSmoothing smoothing;
    private long labelled;
    private long right;
    private long strayLabels;
    private final Map<String, Long> unknown = new TreeMap<>();

    /** How many rows had a label, and how many of those were decoded as it. */
    public record Score(long labelled, long right) {}

    /** The first and last undecided rows of a key, or 0. */
    private static final class Chain {
        static final KeyedStore.Codec<Chain> CODEC = new KeyedStore.Codec<>() {
            @Override
            public Class<Chain> type() {
                return Chain.class;
            }

            @Override
            public void write(Chain chain, Packer packer) {
                packer.putLong(chain.first).putLong(chain.last);
            }

            @Override
            public Chain read(ByteBuffer in, int format) {
                Chain chain = new Chain();
                chain.first = in.getLong();
                chain.last = in.getLong();
                return chain;
            }

            @Override
            public int footprint(Chain chain) {
                return 32;
            }
        };

        long first;
        long last;
    }

    public FileDecoding(Model model, EventFile file, boolean smooth, Function<List<String>, RowWriter> output) {
        HmmDefinition definition = model.as(HmmDefinition.class, HmmDefinition.KIND);
        Hmm hmm = definition.hmm();
        this.file = file;
        states = new Symbols(hmm.states());
        rows = new WaitingRows(smooth ? hmm.size() : 0);
        smoothing = smooth ? new FileSmoothing(hmm, rows) : null;
        out = output.apply(
                !smooth
                        ? COLUMNS
                        : Stream.of(
                                        COLUMNS.stream(),
                                        Stream.of("smoothed", "smoothedProbability"),
                                        hmm.states().stream().map(state -> "p:" + state))
                                .flatMap(names -> names)
                                .toList());
        run = new LocalRun(
                new Model(
                        model.name(),
                        model.version(),
                        new HmmDefinition(hmm, definition.settings().forFile())),
                file.name(),
                this::take,
                smoothing == null ? ModelMonitor.NONE : smoothing);
        chains = run.newStore(10);
    }

    public Score run() {
        try {
            file.forEach(this::decode);
            for (String key = rows.firstKey(); key != null; key = rows.firstKey()) {
                run.end(key);
                rows.drain(this::write);
            }
        } finally {
            out.flush();
        }
        unknown.forEach((field, count) -> file.note(
                count + " values of " + Text.quote(field) + " are none of the model's symbols, and count as missing"));
        if (strayLabels > 0) {
            file.note(strayLabels + " labels are none of the model's states (" + Text.list(states.names()) + ")");
        }
        return new Score(labelled, right);
    }

    private void decode(EventRow row) {
        String label = row.event().label();
        long slot = rows.add(row, label == null ? NO_LABEL : states.indexOf(label));
        run.observe(row.key(), row.event(), slot);
        rows.drain(this::write);
    }

    private void take(Result result) {
        if (result instanceof Result.Rejection rejection) {
            file.refuse(
                    rows.refuse(rejection.origin().offset()),
                    rejection.message() + (rejection.reason() == Reason.LATE ? "; --sort puts the rows in order" : ""));
            return;
        }
        KeyedStore.Key key =
                new KeyedStore.Key(KeyedStore.Space.SEQUENCE, ModelId.first(""), requireNonNull(result.key()));
        Chain found = chains.get(key, Chain.CODEC);
        Chain chain = found == null ? new Chain() : found;
        if (result instanceof Result.Belief belief) {
            append(chain, belief);
        } else if (result instanceof Result.Run decided) {
            decide(chain, decided);
        }
        chains.put(key, chain, Chain.CODEC);
    }

    private void append(Chain chain, Result.Belief belief) {
        long slot = belief.origin().offset();
        belief.ignored().forEach(field -> unknown.merge(field, 1L, Long::sum));
        rows.believe(slot, belief, states.indexOf(belief.state()));
        if (chain.first == 0) {
            chain.first = slot;
        } else {
            rows.link(chain.last, slot);
        }
        chain.last = slot;
    }

    private void decide(Chain chain, Result.Run decided) {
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

    private void write(WaitingRows.Done row) {
        labelled += row.label() == NO_LABEL ? 0 : 1;
        strayLabels += row.label() == -1 ? 1 : 0;
        right += row.label() == row.decoded() ? 1 : 0;
        List<String> names = states.names();
        @Nullable
        Object[] cells = {
            row.key(),
            row.index(),
            row.time() == Event.NO_TIME ? null : row.time(),
            names.get(row.decoded()),
            row.exact(),
            names.get(row.filtered()),
            row.probability(),
            row.logLikelihood(),
            row.surprise()
        };
        if (smoothing != null) {
            int best = Probabilities.argMax(row.smoothed(), names.size());
            cells = Stream.of(
                            Arrays.stream(cells),
                            Stream.of(names.get(best), row.smoothed()[best]),
                            Arrays.stream(row.smoothed()).boxed())
                    .flatMap(part -> part)
                    .toArray();
        }
        out.write(cells);
    }

    @Override
    public void close() {
        run.close();
        rows.close();
    }
}
