package dev.trellis.cli;

import dev.trellis.files.Images;
import dev.trellis.graph.Bitmap;
import dev.trellis.graph.Ising;
import dev.trellis.internal.format.OutputFile;
import dev.trellis.internal.text.Text;
import dev.trellis.model.IsingDefinition;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code trellis denoise}. */
@Command(
        description =
                "Restores a black-and-white image by lowering its Ising energy, and prints the energy before and after.",
        footer = "%nExample:%n  trellis denoise examples/floor-noisy.png -o floor.png")
final class DenoiseCommand implements Action {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "IMAGE", description = "A PBM or PNG file; - is standard input.")
    Path input;

    @Option(
            names = "-o",
            paramLabel = "IMAGE",
            required = true,
            description = "Where to write the result, ending in .pbm or .png; - is PBM on standard output.")
    Path output;

    @Option(names = "--beta", paramLabel = "X", description = "How much neighbours want to agree. Default: 1.")
    double beta = IsingDefinition.USUAL.beta();

    @Option(names = "--eta", paramLabel = "X", description = "How much a pixel wants to stay as it is. Default: 2.1.")
    double eta = IsingDefinition.USUAL.eta();

    @Option(names = "--h", paramLabel = "X", description = "The cost of black. Default: 0.")
    double h = IsingDefinition.USUAL.h();

    @Option(
            names = "--method",
            paramLabel = "cut|icm",
            description = "An exact minimum cut, or iterated conditional modes. Default: cut.")
    Way method = Way.CUT;

    /** How to lower the energy. */
    enum Way {
        CUT,
        ICM
    }

    @Override
    public int run(Terminal terminal) {
        boolean piped = Terminal.isStandard(output);
        String ending = Text.fold(output.toString());
        Usage.require(spec, piped || ending.endsWith(".png") || ending.endsWith(".pbm"), "-o must end in .png or .pbm");
        Usage.requireRange(spec, "--beta", beta, 0, IsingDefinition.STRONGEST);
        Usage.requireRange(spec, "--eta", eta, 0, IsingDefinition.STRONGEST);
        Usage.requireRange(spec, "--h", h, -IsingDefinition.STRONGEST, IsingDefinition.STRONGEST);
        Ising ising = new Ising(beta, eta, h);
        Bitmap noisy = terminal.reading(input, Images::read);
        Bitmap restored = new IsingDefinition(ising, method == Way.CUT).restore(noisy);
        byte[] bytes = ending.endsWith(".png") ? Images.toPng(restored) : Images.toPbm(restored);
        if (piped) {
            terminal.write(bytes);
        } else {
            OutputFile.write(output, out -> out.write(bytes));
        }
        (piped ? terminal.err() : terminal.text())
                .printf(
                        Locale.ROOT,
                        "Energy %.1f before, %.1f after%n",
                        ising.energy(noisy, noisy),
                        ising.energy(restored, noisy));
        return 0;
    }
}
