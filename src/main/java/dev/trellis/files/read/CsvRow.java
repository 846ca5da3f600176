package dev.trellis.files.read;

import java.util.List;

/** The cells of a row, and the line on which it starts. */
record CsvRow(long line, List<String> cells) {
    int width() {
        return cells.size();
    }

    /** A cell, which is empty past the row's end. */
    String cell(int column) {
        return column < cells.size() ? cells.get(column) : "";
    }

    long filled() {
        return cells.stream().filter(cell -> !cell.isBlank()).count();
    }
}
