package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.cli.common.ClassPath;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.common.PropertiesFile;
import dev.tegula.internal.io.CannotFollowException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What the commands on a store share: its path and options, and the reporting of its failures. */
abstract class StoreCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Parameters(index = "0", paramLabel = "STORE", description = "A directory or a zoned device.")
  private String store = "";

  @Option(
      names = "-o",
      paramLabel = "KEY=VALUE",
      description = "A store option, such as storage=libzbc.")
  private Map<String, String> options = new LinkedHashMap<>();

  @Option(
      names = "--options",
      paramLabel = "FILE",
      description = "A properties file of options, which -o overrides.")
  private @Nullable Path optionsFile;

  @Mixin
  @SuppressWarnings("unused") // Tegula acts on it before the command runs.
  private ClassPath classPath = new ClassPath();

  abstract void run(Path path, Options options, PrintWriter out) throws IOException;

  @Override
  public final Integer call() throws IOException {
    return reportingFailures(
        () -> {
          Options.Builder builder = Options.builder();
          if (optionsFile != null) {
            PropertiesFile.read(optionsFile, builder::set);
          }
          options.forEach(builder::set);
          run(path(store, "STORE"), builder.build(), requireNonNull(spec).commandLine().getOut());
        });
  }

  /** The work of a command. */
  interface Work {
    void run() throws IOException;
  }

  /** Runs work, and turns the store's exceptions into messages and exit codes. */
  static int reportingFailures(Work work) throws IOException {
    try {
      work.run();
      return ExitCode.OK;
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      // The message may quote the name of a keyspace, whose line breaks must not start new lines.
      throw CommandException.usage(Printable.line(String.valueOf(e.getMessage())));
    } catch (CorruptionException e) {
      throw CommandException.damage(String.valueOf(e.getMessage()));
    } catch (StoreException | IllegalStateException e) {
      throw CommandException.of(String.valueOf(e.getMessage()));
    }
  }

  final PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }

  static Path path(String text, String label) {
    if (text.isEmpty()) {
      throw CommandException.usage(label + " is empty. Name a directory or a device.");
    }
    return Path.of(text);
  }

  /**
   * Follows a store, which a service may then have open. One that cannot be followed is opened
   * read-only.
   */
  static Store openToRead(Path path, Options options) {
    try {
      return Store.follow(path, options);
    } catch (CannotFollowException refusal) {
      try {
        return openReadOnly(path, options);
      } catch (StoreLockedException inUse) {
        throw refusal;
      }
    }
  }

  /** Opens a store that has no writer, and changes none of its files. */
  static Store openReadOnly(Path path, Options options) {
    return Store.open(path, options.toBuilder().readOnly(true).build());
  }
}
