package dev.trellis.cli;

import dev.trellis.internal.text.Text;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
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

    /** Refuses an output that would overwrite the data it is made from. */
    static void requireApart(CommandSpec command, @Nullable Path output, @Nullable Path... inputs) {
        for (Path input : inputs) {
            require(
                    command,
                    output == null
                            || input == null
                            || Terminal.isStandard(output)
                            || !output.toAbsolutePath()
                                    .normalize()
                                    .equals(input.toAbsolutePath().normalize()),
                    "-o would overwrite " + input);
        }
    }

    static void requireRange(CommandSpec command, String flag, double value, double least, double most) {
        require(
                command,
                value >= least && value <= most,
                flag + " must be from " + Text.of(least) + " to " + Text.of(most));
    }
}
