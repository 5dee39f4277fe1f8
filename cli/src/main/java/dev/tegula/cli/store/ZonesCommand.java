package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code tegula zones}. */
@Command(name = "zones", description = "Prints a map of a store's zones, by level and fill.")
public final class ZonesCommand extends StoreCommand {
  /** Creates the command, for picocli to fill in. */
  public ZonesCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    try (Store store = openToRead(path, options)) {
      Stats stats = store.stats();
      out.println(
          stats.zones().isEmpty()
              ? "The store in " + path + " is a directory of files, and has no zones."
              : ZoneMap.of(stats));
    }
  }
}
