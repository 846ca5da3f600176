package dev.trellis.classifier;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import java.util.List;

/** A feature of a classifier: some fields, and the kind of distribution to learn for them. */
public record Input(Type type, List<String> fields) {
    /** The kinds of distribution. */
    public enum Type {
        CATEGORICAL(Field.Kind.TEXT),
        TEXT(Field.Kind.TEXT),
        GAUSSIAN(Field.Kind.NUMBER),
        POISSON(Field.Kind.COUNT),
        MULTINOMIAL(Field.Kind.COUNT),
        BERNOULLI(Field.Kind.FLAG);

        final Field.Kind kind;

        Type(Field.Kind kind) {
            this.kind = kind;
        }

        public String word() {
            return Text.fold(name());
        }
    }

    /** The name of its counts in a model file. */
    public String title() {
        return type.word() + " " + String.join(", ", fields);
    }
}
