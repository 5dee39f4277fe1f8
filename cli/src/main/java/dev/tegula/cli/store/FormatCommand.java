package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import dev.tegula.zoned.Drives;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tegula format}. */
@Command(name = "format", description = "Erases a zoned device and prepares it for a store.")
public final class FormatCommand extends StoreCommand {
  @Option(
      names = "--yes",
      description = "Erase the device. Without this, show what would be erased.")
  private boolean confirmed;

  /** Creates the command, for picocli to fill in. */
  public FormatCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    out.println(Drives.describe(path, options));
    if (!confirmed) {
      throw CommandException.usage("Nothing was changed. To erase all of that, add --yes.");
    }
    Drives.format(path, options);
    out.println("Erased, and ready for a store.");
  }
}
