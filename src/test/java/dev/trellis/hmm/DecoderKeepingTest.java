package dev.trellis.hmm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.event.UserError;
import dev.trellis.model.ModelFiles;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a decoder keeps: in memory, in saved bytes, and under another model. */
class DecoderKeepingTest {
    private static final Hmm PLAIN = model("idle, failing", "[0.99, 0.01], [0.01, 0.99]");
    private static final Hmm REORDERED = model("failing, idle", "[0.01, 0.99], [0.99, 0.01]");

    /** Written by 0.1.0 under the plain model, after the events 0, 1, 1. */
    private static final String SAVED =
            "AQAAAAIBP7+2a95NzCK/nt/n3ae/Gj97vEBVjBMoP+/Ih39U59q/+jvBl2QsMMAWC683Mjk6v+BYrvqBFFEAAAAAAAAAAwAAAAAAAAACAAAAAgAB//8AAAAAAAAAAQAAAAAAAAABAAAAAAAAAAAAAAACAAAAAAAAAAIAAQAAAAAAAAAAAAA2XL6w";

    private static Hmm model(String states, String probabilities) {
        return ModelFiles.parse("{name: m, kind: hmm, states: [" + states
                        + "], start: [0.5, 0.5], transitions: [[0.6, 0.4], [0.4, 0.6]], features: [{type: categorical,"
                        + " fields: [x], symbols: [a, b], probabilities: [" + probabilities + "]}]}")
                .hmm();
    }

    private static Decoder feed(Decoder decoder, double... symbols) {
        for (int at = 0; at < symbols.length; at++) {
            decoder.observe(symbols, at, decoder.length());
        }
        return decoder;
    }

    private static Decoder alternating(int events) {
        Decoder decoder = PLAIN.decoder();
        for (int i = 0; i < events; i++) {
            feed(decoder, i % 2);
        }
        return decoder;
    }

    private static List<String> names(Hmm hmm, List<Segment> path) {
        return path.stream().map(run -> hmm.states().get(run.state())).toList();
    }

    @Test
    void finishAloneGivesTheWholePathUpToTheLimit() {
        assertThat(alternating(Decoder.UNTAKEN_SEGMENTS).finish().size()).isEqualTo(Decoder.UNTAKEN_SEGMENTS);
    }

    @Test
    void pastTheLimitBeliefsGoOnAndTheLossOfThePathIsAnError() {
        int events = 2 * Decoder.UNTAKEN_SEGMENTS;
        Decoder decoder = alternating(events);
        assertThat(decoder.footprint()).isLessThan(100_000);
        assertThat(decoder.state()).isEqualTo(1);
        assertThatThrownBy(decoder::save).hasMessageContaining("take the decided segments");
        assertThatThrownBy(decoder::decided)
                .isInstanceOf(UserError.class)
                .hasMessageContaining("from index 0 to " + (events - 2) + " was discarded");
        assertThat(decoder.finish().get(0).from()).isEqualTo(events - 1);
        assertThatThrownBy(alternating(Decoder.UNTAKEN_SEGMENTS + 1)::finish).hasMessageContaining("was discarded");
    }

    @Test
    void restoreKeepsTheLagLimit() {
        Decoder decoder = PLAIN.decoder();
        decoder.setMaxLag(0);
        Decoder restored = feed(Decoder.restore(decoder.save(), PLAIN), 1);
        assertThat(names(PLAIN, restored.decided())).containsExactly("failing");
    }

    @Test
    void restoreMatchesStatesByName() {
        Decoder decoder = feed(PLAIN.decoder(), 0, 1, 1);
        decoder.decided();
        byte[] saved = decoder.save();
        Decoder restored = Decoder.restore(saved, REORDERED);
        assertThat(restored.probability(0)).isEqualTo(decoder.probability(1));
        assertThat(names(REORDERED, feed(restored, 0).finish())).containsExactly("failing", "idle");
        assertThatThrownBy(() -> Decoder.restore(saved, model("idle, broken", "[1, 0], [0, 1]")))
                .isInstanceOf(UserError.class)
                .hasMessageContainingAll("failing", "broken");
    }

    @Test
    void segmentsThatWaitFollowAMoveToReorderedStates() {
        Decoder decoder = alternating(1000);
        decoder.moveTo(new Workspace(REORDERED));
        assertThat(names(REORDERED, decoder.finish()))
                .isEqualTo(names(PLAIN, alternating(1000).finish()));
    }

    @Test
    void whatTheFirstReleaseSavedStillRestores() {
        Decoder restored = Decoder.restore(Base64.getDecoder().decode(SAVED), PLAIN);
        assertThat(feed(restored, 0).logLikelihood())
                .isEqualTo(feed(PLAIN.decoder(), 0, 1, 1, 0).logLikelihood());
        assertThat(names(PLAIN, restored.finish())).containsExactly("failing", "idle");
    }
}
