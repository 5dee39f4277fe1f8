package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.cli.common.Failure;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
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

  abstract void run(Path path, Options options, PrintWriter out);

  @Override
  public final Integer call() {
    if (store.isEmpty()) {
      throw Failure.usage("STORE is empty. Name a directory or a device.");
    }
    try {
      run(Path.of(store), Options.from(options), requireNonNull(spec).commandLine().getOut());
      return ExitCode.OK;
    } catch (IllegalArgumentException e) {
      throw Failure.usage(String.valueOf(e.getMessage()));
    } catch (StoreException e) {
      throw Failure.of(String.valueOf(e.getMessage()));
    }
  }

  /** Opens a store, where {@link Store#open} would make one of a mistyped path. */
  static Store openExisting(Path path, Options options) {
    String[] names = path.toFile().list((directory, name) -> !name.equals("lost+found"));
    if (Files.notExists(path) || (names != null && names.length == 0)) {
      throw Failure.of("There is no store at " + path + ".");
    }
    return Store.open(path, options);
  }
}
