package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.ProgressTicker;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code tegula verify}. */
@Command(
    name = "verify",
    description = "Reads a whole store, checking every checksum, order and blob handle.")
public final class VerifyCommand extends StoreCommand {
  /** Creates the command, for picocli to fill in. */
  public VerifyCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    try (Store store = openToRead(path, options)) {
      String size = ProgressTicker.size(bytesOf(store.stats()));
      ProgressTicker.during(err(), () -> "checking " + size, store::verify);
      out.println("No damage, in " + size + ".");
    }
  }
}
