package dev.trellis.cli;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.internal.text.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

/** The {@code trellis} command. */
@Command(
        name = "trellis",
        scope = CommandLine.ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        usageHelpWidth = 100,
        versionProvider = Main.Version.class,
        description = "Tells, for every key of a Kafka topic, what hidden state it is in as its events arrive.",
        footer = "%nExample:%n  trellis demo")
public final class Main {
    /** By name, so that a run builds the one command that it needs. */
    private static final Map<String, Supplier<Object>> COMMANDS = commands();

    private static final int FAILED = 1;

    private Main() {}

    @SuppressWarnings("UnnecessaryLambda") // A constructor reference would load every command's classes at once.
    private static Map<String, Supplier<Object>> commands() {
        Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
        commands.put("demo", () -> new DemoCommand());
        commands.put("serve", () -> new ServeCommand());
        commands.put("send", () -> new SendCommand());
        commands.put("tail", () -> new TailCommand());
        commands.put("model", () -> new ModelCommand());
        commands.put("decode", () -> new DecodeCommand());
        commands.put("classify", () -> new ClassifyCommand());
        commands.put("train", () -> new TrainCommand());
        commands.put("evaluate", () -> new EvaluateCommand());
        commands.put("simulate", () -> new SimulateCommand());
        commands.put("infer", () -> new InferCommand());
        commands.put("independent", () -> new IndependentCommand());
        commands.put("denoise", () -> new DenoiseCommand());
        return commands;
    }

    public static void main(String[] arguments) {
        Logging.configure();
        Terminal terminal = new Terminal(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                System.getenv());
        System.exit(run(terminal, arguments));
    }

    /** Runs a command line and returns its exit status. */
    public static int run(Terminal terminal, String... arguments) {
        CommandLine line = new CommandLine(new Main());
        boolean named = arguments.length > 0 && COMMANDS.containsKey(arguments[0]);
        COMMANDS.forEach((name, command) -> {
            if (!named || name.equals(arguments[0])) {
                line.addSubcommand(name, command.get());
            }
        });
        line.setOut(terminal.text())
                .setErr(terminal.err())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setDefaultValueProvider(option -> Configuration.fromEnvironment(option, terminal.environment()))
                .setParameterExceptionHandler((fault, all) -> misused(fault))
                .setExecutionStrategy(parsed -> execute(parsed, terminal));
        try {
            return line.execute(arguments);
        } finally {
            terminal.flush();
        }
    }

    private static int execute(CommandLine.ParseResult parsed, Terminal terminal) {
        Integer help = CommandLine.executeHelpRequest(parsed);
        if (help != null) {
            return help;
        }
        List<CommandLine> path = parsed.asCommandLineList();
        CommandLine last = path.get(path.size() - 1);
        if (!(last.getCommand() instanceof Action action)) {
            last.usage(terminal.err());
            return CommandLine.ExitCode.USAGE;
        }
        try {
            return action.run(terminal);
        } catch (UserError e) {
            return failed(terminal, e.getMessage());
        } catch (UncheckedIOException e) {
            // Whoever read the output has all they want, as with `| head`.
            String cause = String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
            return cause.contains("Broken pipe") ? FAILED : failed(terminal, "cannot write the output: " + cause);
        } catch (OutOfMemoryError e) {
            return failed(terminal, "out of memory; give Java more, as with JAVA_OPTS=-Xmx8g");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return FAILED;
        }
    }

    private static int failed(Terminal terminal, String message) {
        terminal.err().println("trellis: " + message);
        return FAILED;
    }

    private static int misused(ParameterException fault) {
        CommandLine command = fault.getCommandLine();
        // What follows an unknown option is left out, because it may be the password for a misspelt one.
        command.getErr()
                .println("trellis: "
                        + (fault instanceof CommandLine.UnmatchedArgumentException unmatched
                                        && !unmatched.getUnmatched().isEmpty()
                                ? "did not expect "
                                        + Text.quote(
                                                unmatched.getUnmatched().get(0).replaceFirst("(?s)=.*", "=..."))
                                : fault.getMessage()));
        CommandLine.UnmatchedArgumentException.printSuggestions(fault, command.getErr());
        command.getErr().println("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
        return CommandLine.ExitCode.USAGE;
    }

    /** The version in the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "trellis " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)")
            };
        }
    }
}
