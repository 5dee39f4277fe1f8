package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.ProgressTicker;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tegula compact}. */
@Command(
    name = "compact",
    description = "Reclaims the space of all that is overwritten, deleted or expired.")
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
          () -> ProgressTicker.size(store.stats().bytesWritten()) + " written",
          () -> {
            selected.keyspace().compact();
            store.awaitIdle();
          });
      out.println(
          "Compacted "
              + ProgressTicker.size(before)
              + " to "
              + ProgressTicker.size(selected.bytes())
              + ".");
    }
  }
}
