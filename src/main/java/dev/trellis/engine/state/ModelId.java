package dev.trellis.engine.state;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The model that a stored value belongs to. A model that is deleted and put again is a new generation, so it never meets what the old one
 * left, however long that takes to clear away.
 */
public record ModelId(String name, int generation) {
    private static final Pattern LATER = Pattern.compile("(.+)/(\\d{1,9})");

    public static ModelId first(String name) {
        return new ModelId(name, 0);
    }

    /** As it stands in a stored key. No name has a slash. */
    String stored() {
        return generation == 0 ? name : name + "/" + generation;
    }

    static ModelId parse(String stored) {
        Matcher later = LATER.matcher(stored);
        return later.matches() ? new ModelId(later.group(1), Integer.parseInt(later.group(2))) : first(stored);
    }
}
