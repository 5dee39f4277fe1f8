package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tegula drop}. */
@Command(
    name = "drop",
    description = "Removes the keyspace that --keyspace names, with all its keys.")
public final class DropCommand extends StoreCommand {
  @Option(
      names = "--yes",
      description = "Remove the keyspace. Without this, show what would be removed.")
  private boolean confirmed;

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public DropCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    String name = keyspace.name();
    if (name == null || name.isEmpty()) {
      throw CommandException.usage(
          "Name a keyspace with --keyspace. The default one cannot be dropped.");
    }
    if (!confirmed) {
      try (Selection selected = keyspace.openToRead(path, options)) {
        out.println(
            KeyspaceSummary.table(
                List.of(KeyspaceSummary.of(selected.keyspace(), selected.store().stats()))));
      }
      throw CommandException.usage("Nothing was changed. To drop that keyspace, add --yes.");
    }
    try (Selection selected = keyspace.openToChange(path, options)) {
      selected.store().dropKeyspace(name);
      selected.store().awaitIdle(); // Its files are deleted in the background.
    }
    out.println("Dropped the keyspace " + KeyspaceOption.show(name) + ".");
  }
}
