package dev.tegula.cli.store;

import com.google.gson.GsonBuilder;
import dev.tegula.Options;
import dev.tegula.cli.common.Printable;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tegula stats}. */
@Command(
    name = "stats",
    description = "Prints a picture of a store's levels, and lists its keyspaces.")
public final class StatsCommand extends StoreCommand {

  @Option(names = "--json", description = "Print JSON, with the store's options as well.")
  private boolean json;

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public StatsCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter unused) {
    // Names may be any text, which the locale's encoding might turn into question marks.
    try (Selection selected = keyspace.openToRead(path, options);
        PrintWriter out = new PrintWriter(StandardOutput.open())) {
      if (!selected.isWholeStore()) {
        // Levels are counted only for the whole store.
        KeyspaceSummary summary = KeyspaceSummary.of(selected.keyspace(), selected.store().stats());
        out.println(json ? toJson(summary) : KeyspaceSummary.table(List.of(summary)));
      } else if (json) {
        out.println(toJson(StoreSummary.of(selected.store())));
      } else {
        StoreSummary.of(selected.store()).draw(out);
      }
    }
  }

  private static String toJson(Record summary) {
    return Printable.json(new GsonBuilder().setPrettyPrinting().create().toJson(summary));
  }
}
