package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tegula put}. */
@Command(name = "put", description = "Sets the value of a key, in a store that is made if need be.")
public final class PutCommand extends KeyCommand {
  @Parameters(index = "2", paramLabel = "VALUE", description = "The value, as UTF-8.")
  private String value = "";

  /** Creates the command, for picocli to fill in. */
  public PutCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    WriteBatch batch = new WriteBatch().put(key(), format.parse(value, "VALUE"));
    try (Store store = Store.open(path, options)) {
      store.write(batch);
    }
  }
}
