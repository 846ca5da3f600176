package dev.trellis.graph;

/**
 * A black-and-white picture.
 *
 * @param pixels row by row: +1 for black and -1 for white
 */
public record Bitmap(int width, int height, byte[] pixels) {}
