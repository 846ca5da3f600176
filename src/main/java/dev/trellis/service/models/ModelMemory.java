package dev.trellis.service.models;

import dev.trellis.model.Definition;
import dev.trellis.model.NetworkDefinition;
import java.util.List;

/** Estimates the heap that a model takes, in bytes, so that one that would not fit is never loaded. */
public final class ModelMemory {
    /** A number is held by the parser's tree, by the model, and by a table of its logarithms. */
    private static final long NUMBER_LOADING = 32;

    /** A loaded model also keeps the tables that its algorithms fill as they go. */
    private static final long NUMBER_LOADED = 40;

    /** A name is a string, and an entry in the maps that find it. */
    private static final long NAME = 200;

    private ModelMemory() {}

    /** What reading a model needs at its peak, besides its JSON, which is given in parts. */
    public static long toLoad(List<byte[]> json) {
        long commas = 0;
        long quotes = 0;
        for (byte[] part : json) {
            for (byte character : part) {
                commas += character == ',' ? 1 : 0;
                quotes += character == '"' ? 1 : 0;
            }
        }
        return NUMBER_LOADING * commas + NAME * quotes / 2;
    }

    /** What a model keeps while it is in service, without what it learns there. */
    public static long loaded(Definition definition) {
        long workingTables = definition instanceof NetworkDefinition network
                        && network.method().exact()
                ? 2L * Double.BYTES * network.method().work()
                : 0;
        return workingTables + definition.document().weigh(NUMBER_LOADED, NAME);
    }
}
