package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.migrate.Migration;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tegula migrate}. */
@Command(
    name = "migrate",
    description =
        "Copies a RocksDB or LevelDB database from STORE to a new store, and checks every entry. Column families become keyspaces, and -o sets the new store's options.")
public final class MigrateCommand extends CopyCommand {
  @Option(
      names = "--wal-dir",
      paramLabel = "DIR",
      description =
          "The directory of the database's write-ahead log. Default: the wal_dir in its OPTIONS file.")
  private @Nullable Path walDirectory;

  /** Creates the command, for picocli to fill in. */
  public MigrateCommand() {}

  @Override
  void copy(Path path, Options options, PrintWriter out) {
    Migration migration = new Migration(path, err());
    out.println(
        ProgressTicker.during(
            err(),
            migration::progress,
            () -> {
              try {
                return migration.run(walDirectory, target(), options.asMap());
              } catch (IOException e) {
                throw CommandException.of("Cannot read " + path + ": " + e);
              }
            }));
  }
}
