package dev.tegula.cli.store;

import dev.tegula.CorruptionException;
import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.Workspace;
import dev.tegula.internal.tools.Salvage;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code tegula salvage}. */
@Command(
    name = "salvage",
    description =
        "Copies what is readable from a damaged store to a new one, and lists what was lost. -o sets the new store's options.")
public final class SalvageCommand extends CopyCommand {
  @Mixin private SourceOptions source = new SourceOptions();

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public SalvageCommand() {}

  @Override
  void copy(Path path, Options options, PrintWriter out) {
    Salvage salvage;
    try (Workspace workspace = Workspace.open()) {
      Path scratch = workspace.newFolder(Path.of(System.getProperty("java.io.tmpdir")));
      salvage =
          ProgressTicker.during(
              err(),
              this::progress,
              () ->
                  Salvage.run(
                      path,
                      source.options().asMap(),
                      keyspace.name(),
                      target(),
                      options.asMap(),
                      scratch));
    } catch (CorruptionException e) {
      throw CommandException.damage("Nothing can be salvaged. " + e.getMessage());
    }
    salvage.losses().forEach(loss -> out.println(Printable.line(loss)));
    out.printf(
        Locale.ROOT, "Saved %,d %s.%n", salvage.keys(), salvage.keys() == 1 ? "key" : "keys");
    if (!salvage.losses().isEmpty()) {
      throw CommandException.damage(
          "Some data was lost. The affected keys may be missing, have older values, or have come back after deletion.");
    }
  }
}
