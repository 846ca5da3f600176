package dev.trellis.files.run;

import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.files.read.EventFile;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import java.io.OutputStream;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** Prints what the service would publish on one of an HMM's topics if it were sent a file, and then each key's end. */
public final class FileResults {
    /** The schemas require a time. The service would take the record's timestamp, but that differs from run to run. */
    private static final long TIMESTAMP = 0;

    /** The topics of an HMM's results. */
    public enum Topic {
        BELIEFS,
        CHANGES,
        DECODED,
        ALERTS
    }

    private FileResults() {}

    public static void run(Model model, EventFile file, Topic topic, OutputStream stream) {
        HmmSettings settings = model.as(HmmDefinition.class, HmmDefinition.KIND).settings();
        String word = topic.name().toLowerCase(Locale.ROOT);
        boolean published = settings.publish().contains(word);
        if (!published) {
            file.note("the model's publish leaves out " + word + ", so the service would publish none");
        }
        Model frozen =
                SequenceRun.frozen(model, published ? Set.of(word) : Set.of(), settings.top(), settings.forecast());
        Set<String> keys = new LinkedHashSet<>();
        try (ResultLines lines = new ResultLines(file, stream);
                LocalRun run = new LocalRun(frozen, model.name(), lines, ModelMonitor.NONE, true)) {
            file.forEach(row -> {
                keys.add(row.key());
                run.observe(row.key(), row.event(), row.line(), TIMESTAMP);
            });
            keys.forEach(run::end);
        }
    }
}
