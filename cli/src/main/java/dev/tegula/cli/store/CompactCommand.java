package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.ProgressTicker;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code tegula compact}. */
@Command(
    name = "compact",
    description = "Reclaims the space of all that is overwritten, deleted or expired.")
public final class CompactCommand extends StoreCommand {
  /** Creates the command, for picocli to fill in. */
  public CompactCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    try (Store store = openToChange(path, options)) {
      store.flush();
      long before = bytesOf(store.stats());
      ProgressTicker.during(
          err(),
          () -> ProgressTicker.size(store.stats().bytesWritten()) + " written",
          () -> {
            store.compact();
            store.awaitIdle();
          });
      out.println(
          "Compacted "
              + ProgressTicker.size(before)
              + " to "
              + ProgressTicker.size(bytesOf(store.stats()))
              + ".");
    }
  }
}
