package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.Sizes;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tegula verify}. */
@Command(
    name = "verify",
    description = "Reads a whole store, checking every checksum, order and blob handle.")
public final class VerifyCommand extends StoreCommand {
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public VerifyCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    try (Selection selected = keyspace.openToRead(path, options)) {
      String size = Sizes.format(selected.bytes());
      ProgressTicker.during(err(), () -> "checking " + size, selected.keyspace()::verify);
      out.println("No damage, in " + size + ".");
    }
  }
}
