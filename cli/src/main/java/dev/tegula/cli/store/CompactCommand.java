package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.Sizes;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tegula compact}. */
@Command(
    name = "compact",
    description = "Reclaims the space of overwritten, deleted and expired entries.")
public final class CompactCommand extends StoreCommand {
  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public CompactCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    try (Selection selected = keyspace.openToChange(path, options)) {
      Store store = selected.store();
      store.flush();
      long before = selected.bytes();
      ProgressTicker.during(
          err(),
          () -> Sizes.format(store.stats().bytesWritten()) + " written",
          () -> {
            selected.keyspace().compact();
            store.awaitIdle();
          });
      out.println(
          "Compacted " + Sizes.format(before) + " to " + Sizes.format(selected.bytes()) + ".");
    }
  }
}
