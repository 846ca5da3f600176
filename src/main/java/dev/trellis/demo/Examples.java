package dev.trellis.demo;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.Event;
import dev.trellis.event.UserError;
import dev.trellis.files.read.EventFile;
import dev.trellis.files.read.FileOptions;
import dev.trellis.files.read.Refusals;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** The example files that are packed into the jar. */
public final class Examples {
    private Examples() {}

    /** Opens one of the example files, which the jar carries. */
    static InputStream open(String name) {
        return requireNonNull(Examples.class.getResourceAsStream("/dev/trellis/examples/" + name));
    }

    public static Model model(String name) {
        try (InputStream in = open(name)) {
            return ModelFiles.read(in, name);
        } catch (IOException e) {
            throw UserError.of(name, e);
        }
    }

    public static List<Event> events(String name, Model model, PrintWriter err) {
        List<Event> events = new ArrayList<>();
        new EventFile(open(name), name, FileOptions.DEFAULTS, EventFile.Needs.of(model.definition()), new Refusals(err))
                .forEach(row -> events.add(row.event()));
        return events;
    }
}
