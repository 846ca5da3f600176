package dev.trellis.internal.statistics;

import java.util.List;

/** Several statistics kept side by side. */
public record CompoundStatistics(List<Statistics> parts) implements Statistics {
    @Override
    public void merge(Statistics other, double factor) {
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).merge(((CompoundStatistics) other).parts.get(i), factor);
        }
    }

    @Override
    public List<double[]> tables() {
        return parts.stream().flatMap(part -> part.tables().stream()).toList();
    }

    @Override
    public void scale(double factor) {
        parts.forEach(part -> part.scale(factor));
    }
}
