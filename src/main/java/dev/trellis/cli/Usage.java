package dev.trellis.cli;

import dev.trellis.event.Text;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Checks of flags that the parser cannot make. */
final class Usage {
    private Usage() {}

    static void require(CommandSpec command, boolean holds, String otherwise) {
        if (!holds) {
            throw new ParameterException(command.commandLine(), otherwise);
        }
    }

    static void requireRange(CommandSpec command, String flag, double value, double least, double most) {
        require(
                command,
                value >= least && value <= most,
                flag + " must be from " + Text.of(least) + " to " + Text.of(most));
    }
}
