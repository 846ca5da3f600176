package dev.trellis.cli;

/** A command whose flags have been parsed. */
interface Action {
    /** Returns the exit status. */
    int run(Terminal terminal) throws InterruptedException;
}
