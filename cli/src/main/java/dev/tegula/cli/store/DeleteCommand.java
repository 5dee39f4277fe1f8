package dev.tegula.cli.store;

import dev.tegula.Options;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code tegula delete}. */
@Command(name = "delete", description = "Removes a key, if it is there.")
public final class DeleteCommand extends KeyCommand {
  /** Creates the command, for picocli to fill in. */
  public DeleteCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    byte[] key = key();
    try (Selection selected = keyspace.openToChange(path, options)) {
      selected.keyspace().delete(key);
    }
  }
}
