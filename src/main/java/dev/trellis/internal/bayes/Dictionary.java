package dev.trellis.internal.bayes;

import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.List;

/** Names, numbered in the order in which they appeared. */
public final class Dictionary {
    private final Object2IntOpenHashMap<String> numbers = new Object2IntOpenHashMap<>();
    private final List<String> names = new ArrayList<>();
    private long characters;

    Dictionary() {
        numbers.defaultReturnValue(-1);
    }

    public int size() {
        return names.size();
    }

    /** The length of all names together. */
    long characters() {
        return characters;
    }

    public String name(int number) {
        return names.get(number);
    }

    /** A name's number, or -1. */
    public int find(String name) {
        return numbers.getInt(name);
    }

    int add(String name) {
        int number = numbers.putIfAbsent(name, names.size());
        if (number >= 0) {
            return number;
        }
        names.add(name);
        characters += name.length();
        return names.size() - 1;
    }
}
