package dev.tegula.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.tegula.cli.bench.BenchCommand;
import dev.tegula.cli.common.ClassPath;
import dev.tegula.cli.common.ClosedPipeException;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.store.BackupCommand;
import dev.tegula.cli.store.CheckpointCommand;
import dev.tegula.cli.store.CompactCommand;
import dev.tegula.cli.store.ConvertCommand;
import dev.tegula.cli.store.DeleteCommand;
import dev.tegula.cli.store.DropCommand;
import dev.tegula.cli.store.ExportCommand;
import dev.tegula.cli.store.FormatCommand;
import dev.tegula.cli.store.GetCommand;
import dev.tegula.cli.store.ImportCommand;
import dev.tegula.cli.store.MigrateCommand;
import dev.tegula.cli.store.PutCommand;
import dev.tegula.cli.store.SalvageCommand;
import dev.tegula.cli.store.ScanCommand;
import dev.tegula.cli.store.StatsCommand;
import dev.tegula.cli.store.TailCommand;
import dev.tegula.cli.store.VerifyCommand;
import dev.tegula.cli.store.WatchCommand;
import dev.tegula.cli.store.ZonesCommand;
import dev.tegula.cli.ycsb.YcsbCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.ServiceConfigurationError;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: picks the subcommand, and turns its failures into messages and exit codes. */
@Command(
    name = "tegula",
    description = "Tools for Tegula, an embedded key-value store.",
    subcommands = {
      PutCommand.class,
      GetCommand.class,
      DeleteCommand.class,
      ScanCommand.class,
      StatsCommand.class,
      WatchCommand.class,
      TailCommand.class,
      VerifyCommand.class,
      CompactCommand.class,
      DropCommand.class,
      CheckpointCommand.class,
      BackupCommand.class,
      ConvertCommand.class,
      MigrateCommand.class,
      ExportCommand.class,
      ImportCommand.class,
      SalvageCommand.class,
      ZonesCommand.class,
      FormatCommand.class,
      YcsbCommand.class,
      BenchCommand.class
    },
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Tegula.Version.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Success.",
      "1:The work failed, or STORE or TARGET cannot be used.",
      "2:A bad argument, option or FILE.",
      "3:The store is damaged.",
      "4:The key has no value.",
      "130:Interrupted.",
      "141:The program reading an export closed the pipe early."
    })
public final class Tegula {
  private Tegula() {}

  /** Runs the command and exits. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Tegula())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false) // A key may well start with an at sign.
        .setExecutionStrategy(Tegula::execute)
        .setParameterExceptionHandler(Tegula::reportMisuse)
        .setExecutionExceptionHandler(Tegula::reportFailure);
  }

  /** Runs a command, in a class loader of its own if it has {@code --classpath}. */
  private static int execute(ParseResult parsed) {
    CommandLine command = requireNonNull(Iterables.getLast(parsed.asCommandLineList()));
    String classPath = command.getParseResult().matchedOptionValue(ClassPath.FLAG, "");
    if (classPath.isEmpty() || ClassPath.isInEffect()) {
      return new CommandLine.RunLast().execute(parsed);
    }
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try {
      ClassLoader loader = ClassPath.newLoader(classPath);
      Thread.currentThread().setContextClassLoader(loader);
      return (int)
          loader
              .loadClass(Tegula.class.getName())
              .getMethod("run", List.class, PrintWriter.class)
              .invoke(null, parsed.originalArgs(), command.getErr());
    } catch (InvocationTargetException e) {
      if (!(e.getCause() instanceof LinkageError
          || e.getCause() instanceof ServiceConfigurationError)) {
        throw new CommandLine.ExecutionException(command, e.toString(), e);
      }
      String cause = Throwables.getRootCause(e).toString();
      throw new CommandLine.ExecutionException(
          command,
          cause,
          CommandException.usage("Cannot use the classes in " + ClassPath.FLAG + ": " + cause));
    } catch (ReflectiveOperationException | IOException | CommandException e) {
      throw new CommandLine.ExecutionException(command, e.toString(), e);
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  /**
   * Runs the command, and returns its exit code. It is public for the call from another class
   * loader.
   */
  public static int run(List<String> args, PrintWriter err) {
    return commandLine().setErr(err).execute(args.toArray(String[]::new));
  }

  private static int reportMisuse(ParameterException misuse, String[] args) {
    CommandLine command = misuse.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(Printable.message("tegula: " + misuse.getMessage()));
    UnmatchedArgumentException.printSuggestions(misuse, err);
    err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return ExitCode.USAGE;
  }

  private static int reportFailure(Exception thrown, CommandLine command, ParseResult arguments)
      throws Exception {
    if (thrown instanceof ClosedPipeException closed) {
      return closed.exitCode();
    }
    if (thrown instanceof CommandException failure) {
      command.getErr().println(Printable.message("tegula: " + failure.getMessage()));
      return failure.exitCode();
    }
    if (thrown instanceof IOException) {
      command.getErr().println(Printable.message("tegula: " + thrown));
      return ExitCode.SOFTWARE;
    }
    throw thrown; // A bug, which deserves its stack trace.
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Tegula.class.getPackage().getImplementationVersion();
      return new String[] {"tegula " + requireNonNullElse(version, "(unpackaged)")};
    }
  }
}
