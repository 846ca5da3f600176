package dev.trellis.cli;

import dev.trellis.hmm.BaumWelch;
import java.util.Locale;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar for the fits of {@code train}, if someone is watching. In a log it would be noise. */
final class TrainProgress implements AutoCloseable {
    private final int iterations;
    private @Nullable ProgressBar bar;

    TrainProgress(int iterations) {
        this.iterations = iterations;
    }

    @SuppressWarnings(
            "SystemConsoleNull") // On Java 22 to 24 there is always a console, and the bar then shows in logs too.
    BaumWelch.Listener listener(int states) {
        if (System.console() == null) {
            return BaumWelch.Listener.NONE;
        }
        ProgressBar shown = bar != null
                ? bar
                : new ProgressBarBuilder()
                        .setTaskName("Training")
                        .setInitialMax(iterations)
                        .setStyle(ProgressBarStyle.ASCII)
                        .hideEta()
                        .setUpdateIntervalMillis(200)
                        .clearDisplayOnFinish()
                        .build();
        bar = shown;
        return (updates, logLikelihood) -> shown.stepTo(updates)
                .setExtraMessage(String.format(Locale.ROOT, "%d states, log-likelihood %.3f", states, logLikelihood));
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
        }
    }
}
