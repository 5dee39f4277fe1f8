package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.cli.common.ProgressTicker;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tegula convert}. */
@Command(
    name = "convert",
    description = "Copies a store's entries to a new store. Set its strategy and storage with -o.")
public final class ConvertCommand extends CopyCommand {
  @Mixin private SourceOptions source = new SourceOptions();

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public ConvertCommand() {}

  @Override
  void copy(Path path, Options options, PrintWriter out) {
    try (Selection selected = keyspace.openToRead(path, source.options())) {
      ProgressTicker.during(
          err(), this::progress, () -> selected.keyspace().convert(target(), options));
    }
  }
}
