package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.tegula.Backup;
import dev.tegula.Backups;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.ClassPath;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Sizes;
import dev.tegula.cli.report.TextTable;
import dev.tegula.internal.backup.BackupDirectory;
import dev.tegula.internal.io.directory.PortableStorage;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tegula backup}, and its subcommands. */
@Command(
    name = "backup",
    description = "Takes, lists, verifies, restores and prunes incremental backups.",
    subcommands = {
      BackupCommand.Take.class,
      BackupCommand.ListAll.class,
      BackupCommand.Verify.class,
      BackupCommand.Restore.class,
      BackupCommand.Prune.class
    })
public final class BackupCommand {
  private static final String DIRECTORY = "The directory of backups.";

  /** Creates the command, for picocli to fill in. */
  public BackupCommand() {}

  @Command(name = "take", description = "Backs a store up, even while a service has it open.")
  static final class Take extends StoreCommand {
    @Parameters(index = "1", paramLabel = "DIR", description = DIRECTORY)
    private String directory = "";

    @Mixin private BackupProgress progress = new BackupProgress();

    @Override
    void run(Path path, Options options, PrintWriter out) {
      Backups backups = Backups.at(path(directory, "DIR"));
      try (Store store = openToRead(path, options)) {
        Backup made = progress.during(err(), backups, limited -> limited.take(store));
        out.printf(
            Locale.ROOT,
            "Took backup %d, up to sequence number %d. Copied %s of %s.%n",
            made.id(),
            made.sequence(),
            Sizes.format(made.copiedBytes()),
            Sizes.format(made.bytes()));
      }
    }
  }

  /** A command on a directory of backups that exists. */
  abstract static class OnDirectory implements Callable<Integer> {
    @Spec private @Nullable CommandSpec spec;

    @Parameters(index = "0", paramLabel = "DIR", description = DIRECTORY)
    private String directory = "";

    @Mixin
    @SuppressWarnings("unused") // Tegula acts on it before the command runs.
    private ClassPath classPath = new ClassPath();

    abstract void run(Backups backups, PrintWriter out, PrintWriter err);

    @Override
    public final Integer call() throws IOException {
      Path path = StoreCommand.path(directory, "DIR");
      if (!Files.isDirectory(path)) {
        throw CommandException.of("There is no directory " + path + ".");
      }
      CommandLine command = requireNonNull(spec).commandLine();
      return StoreCommand.reportingFailures(
          () -> run(Backups.at(path), command.getOut(), command.getErr()));
    }

    /** Returns the id of the newest backup, even if it is damaged and so missing from the list. */
    final long newest() {
      NavigableSet<Long> ids = new BackupDirectory(new PortableStorage(Path.of(directory))).ids();
      if (ids.isEmpty()) {
        throw CommandException.of("There are no backups in " + directory + ".");
      }
      return ids.last();
    }
  }

  @Command(name = "list", description = "Lists the backups, oldest first.")
  static final class ListAll extends OnDirectory {
    @Override
    void run(Backups backups, PrintWriter out, PrintWriter err) {
      List<List<String>> rows = new ArrayList<>();
      rows.add(List.of("Id", "Store", "Taken", "Sequence", "Size", "Copied"));
      for (Backup each : backups.list()) {
        rows.add(
            List.of(
                Long.toString(each.id()),
                each.storeId(),
                each.time().truncatedTo(ChronoUnit.SECONDS).toString(),
                Long.toString(each.sequence()),
                Sizes.format(each.bytes()),
                Sizes.format(each.copiedBytes())));
      }
      out.println(TextTable.of(rows, 3));
    }
  }

  @Command(name = "verify", description = "Checks that no file of a backup is missing or damaged.")
  static final class Verify extends OnDirectory {
    @Option(names = "--id", paramLabel = "N", description = "The backup to check. Default: all.")
    private @Nullable Long id;

    @Mixin private BackupProgress progress = new BackupProgress();

    @Override
    void run(Backups backups, PrintWriter out, PrintWriter err) {
      String checked =
          progress.during(
              err,
              backups,
              limited -> {
                if (id != null) {
                  limited.verify(id);
                  return "backup " + id;
                }
                limited.verify();
                return "any backup up to " + newest();
              });
      out.println("No damage in " + checked + ".");
    }
  }

  @Command(name = "restore", description = "Restores a backup to a new store.")
  static final class Restore extends OnDirectory {
    @Parameters(
        index = "1",
        paramLabel = "TARGET",
        description = "A new or empty directory, or a formatted drive.")
    private String target = "";

    @Option(
        names = "--id",
        paramLabel = "N",
        description = "The backup to restore. Default: the newest.")
    private @Nullable Long id;

    @Mixin private BackupProgress progress = new BackupProgress();

    @Override
    void run(Backups backups, PrintWriter out, PrintWriter err) {
      checkArgument(
          id != null || backups.list().stream().map(Backup::storeId).distinct().count() <= 1,
          "The backups come from several stores. Choose one with --id.");
      long chosen = id == null ? newest() : id;
      progress.during(
          err,
          backups,
          limited -> {
            limited.restore(chosen, StoreCommand.path(target, "TARGET"));
            return chosen;
          });
      out.println("Restored backup " + chosen + ".");
    }
  }

  @Command(name = "prune", description = "Deletes all but the newest backups of each store.")
  static final class Prune extends OnDirectory {
    @Option(
        names = "--keep",
        paramLabel = "N",
        required = true,
        description = "The number of backups to keep.")
    private int keep;

    @Override
    void run(Backups backups, PrintWriter out, PrintWriter err) {
      int deleted = backups.prune(keep);
      out.println("Deleted " + deleted + (deleted == 1 ? " backup." : " backups."));
    }
  }
}
