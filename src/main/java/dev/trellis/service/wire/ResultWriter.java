package dev.trellis.service.wire;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.KeyStatus;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Filter;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Turns results into bytes, for one thread. */
public final class ResultWriter {
    /** Room for all of a rejection but the original bytes. */
    private static final int REJECTION_BYTES = 24_000;

    /** Of a batch's bytes, each of its rejected rows after the first repeats at most this many. */
    private static final int REPEATED_BYTES = 2048;

    private static final int MESSAGE_LENGTH = 2000;

    private final ValueWriter out;
    private final int originalBytes;
    private byte @Nullable [] lastOriginal;

    public ResultWriter(Format format, Framing framing) {
        this(format, ValueWriter.of(format, framing));
    }

    ResultWriter(Format format, ValueWriter out) {
        this.out = out;
        originalBytes = (Limits.RECORD_BYTES - REJECTION_BYTES) / 4 * (format == Format.JSON ? 3 : 4);
    }

    /**
     * The rejection to publish in place of a result whose bytes do not fit a record, or null if they fit. An oversized
     * record would fail the transaction, and again after every restart.
     */
    public static Result.@Nullable Rejection rejectionIfTooLarge(Result result, byte[] bytes, Origin origin) {
        if (bytes.length <= Limits.RECORD_BYTES || !(result instanceof Result.Finding finding)) {
            return null;
        }
        String message = "its result has " + bytes.length + " bytes; the limit is " + Limits.RECORD_BYTES;
        return new Result.Rejection(result.key(), finding.subject().model(), Reason.TOO_LARGE, message, origin);
    }

    /** A tombstone has no bytes. */
    public byte[] write(Result result) {
        if (result instanceof Result.Status row && row.status() == null) {
            return new byte[0];
        }
        try {
            out.begin(Channel.of(result));
            if (result instanceof Result.Belief belief) {
                belief(belief);
            } else if (result instanceof Result.Run run) {
                run(run);
            } else if (result instanceof Result.Change change) {
                change(change);
            } else if (result instanceof Result.Status row) {
                status(row.subject(), requireNonNull(row.status()));
            } else if (result instanceof Result.Alert alert) {
                alert(alert);
            } else if (result instanceof Result.Classification classification) {
                classification(classification);
            } else if (result instanceof Result.Inference inference) {
                inference(inference);
            } else {
                rejection((Result.Rejection) result);
            }
            return out.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void ofSequence(Subject subject, String sequence) throws IOException {
        out.field("key").text(requireNonNull(subject.key()));
        out.field("model").text(subject.model());
        out.field("version").text(subject.version());
        out.field("sequence").text(sequence);
    }

    private void ofEvent(Subject subject, @Nullable String id, long time) throws IOException {
        out.field("key").optionalText(subject.key());
        out.field("model").text(subject.model());
        out.field("version").text(subject.version());
        out.field("id").optionalText(id);
        if (time == Event.NO_TIME) {
            // Only a file's row can be without one, and that is written as JSON.
            out.field("time").present(false);
        } else {
            out.field("time").integer(time);
        }
    }

    private void belief(Result.Belief belief) throws IOException {
        ofSequence(belief.subject(), belief.sequence());
        out.field("index").integer(belief.index());
        out.field("time").integer(belief.time());
        out.field("state").text(belief.state());
        out.field("probability").number(belief.probability());
        out.field("probabilities").numbers(belief.probabilities());
        out.field("pathState").text(belief.pathState());
        out.field("pathLogProbability").number(belief.pathLogProbability());
        out.field("logLikelihood").number(belief.logLikelihood());
        out.field("surprise").number(belief.surprise());
        out.field("ignored").list(belief.ignored(), out::text);
        out.field("count").integer(belief.count());
        out.field("forecast").optional(belief.forecast(), out::numbers);
        out.field("outlook").optional(belief.outlook(), this::outlook);
    }

    private void outlook(Filter.Outlook outlook) throws IOException {
        out.beginRecord();
        out.field("probability").number(outlook.probability());
        out.field("expected").optional(outlook.expected(), out::number);
        out.endRecord();
    }

    private void change(Result.Change change) throws IOException {
        ofSequence(change.subject(), change.sequence());
        out.field("index").integer(change.index());
        out.field("time").integer(change.time());
        out.field("state").text(change.state());
        out.field("previous").optionalText(change.previous());
        out.field("probability").number(change.probability());
    }

    private void alert(Result.Alert alert) throws IOException {
        ofSequence(alert.subject(), alert.sequence());
        out.field("index").integer(alert.index());
        out.field("time").integer(alert.time());
        out.field("state").text(alert.state());
        out.field("kind").text(alert.kind().word());
        out.field("score").optional(alert.score(), out::number);
        out.field("fields").list(alert.fields(), out::text);
    }

    private void status(Subject subject, KeyStatus status) throws IOException {
        out.field("key").text(requireNonNull(subject.key()));
        out.field("model").text(subject.model());
        out.field("sequence").text(status.sequence());
        out.field("state").optionalText(status.state());
        out.field("since").optional(status.since(), out::integer);
        out.field("silent").flag(status.silent());
    }

    private void run(Result.Run run) throws IOException {
        ofSequence(run.subject(), run.sequence());
        out.field("state").text(run.state());
        out.field("from").integer(run.from());
        out.field("to").integer(run.to());
        out.field("since").integer(run.since());
        out.field("sinceIndex").integer(run.sinceIndex());
        out.field("exact").flag(run.exact());
        out.field("closed").optionalText(run.closed());
    }

    private void classification(Result.Classification result) throws IOException {
        ofEvent(result.subject(), result.id(), result.time());
        out.field("class").optionalText(result.predicted());
        out.field("probabilities").numbers(result.probabilities());
        out.field("label").optionalText(result.label());
        out.field("ignored").list(result.ignored(), out::text);
        out.field("explanation").optional(result.explanation(), out::numbers);
    }

    private void inference(Result.Inference result) throws IOException {
        ofEvent(result.subject(), result.id(), result.time());
        out.field("marginals").map(result.marginals(), out::numbers);
        out.field("logEvidence").optional(result.logEvidence(), out::number);
        out.field("exact").flag(result.exact());
        out.field("converged").flag(result.converged());
        out.field("assignment").optional(result.assignment(), states -> out.map(states, out::text));
        out.field("ignored").list(result.ignored(), out::text);
        Result.Frame frame = result.frame();
        out.field("width").optional(frame, present -> out.integer(present.width()));
        out.field("height").optional(frame, present -> out.integer(present.height()));
        out.field("pixels").optional(frame, present -> out.text(present.pixels()));
        out.field("observed").optional(frame, present -> out.text(present.observed()));
        out.field("energyBefore").optional(frame, present -> out.number(present.energyBefore()));
        out.field("energy").optional(frame, present -> out.number(present.energy()));
    }

    private void rejection(Result.Rejection rejection) throws IOException {
        Origin origin = rejection.origin();
        byte[] original = origin.bytes();
        int room = origin.row() >= 0 && original == lastOriginal ? REPEATED_BYTES : originalBytes;
        lastOriginal = original;
        out.field("key").optionalText(rejection.key());
        out.field("model").optionalText(rejection.model());
        out.field("reason").text(rejection.reason().word());
        out.field("message").text(Text.excerpt(rejection.message(), MESSAGE_LENGTH));
        out.field("topic").text(origin.topic());
        out.field("partition").integer(origin.partition());
        out.field("offset").integer(origin.offset());
        out.field("row").optional(origin.row() < 0 ? null : origin.row(), row -> out.integer(row));
        out.field("original").optional(original, bytes -> out.bytes(bytes, Math.min(bytes.length, room)));
        out.field("truncated").flag(original == null || original.length > room);
    }
}
