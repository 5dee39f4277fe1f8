package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.WriteBatch;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tegula put}. */
@Command(
    name = "put",
    description = "Sets the value of a key, creating the store and keyspace if necessary.")
public final class PutCommand extends KeyCommand {
  @Parameters(index = "2", paramLabel = "VALUE", description = "The value, as UTF-8.")
  private String value = "";

  /** Creates the command, for picocli to fill in. */
  public PutCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    WriteBatch batch = new WriteBatch().put(key(), format.parse(value, "VALUE"));
    try (Selection selected = keyspace.openOrCreate(path, options)) {
      selected.keyspace().write(batch);
    }
  }
}
