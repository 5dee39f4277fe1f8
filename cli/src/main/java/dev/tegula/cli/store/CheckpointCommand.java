package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.ProgressTicker;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code tegula checkpoint}. */
@Command(name = "checkpoint", description = "Copies a store, using hard links where possible.")
public final class CheckpointCommand extends CopyCommand {
  /** Creates the command, for picocli to fill in. */
  public CheckpointCommand() {}

  @Override
  void copy(Path path, Options options, PrintWriter out) {
    try (Store store = openToRead(path, options)) {
      ProgressTicker.during(err(), this::progress, () -> store.checkpoint(target()));
    }
  }
}
