package dev.tegula.cli.migrate;

import dev.tegula.StoreException;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.common.Workspace;
import dev.tegula.internal.engine.StoreOpener;
import dev.tegula.internal.tools.CheckedCopy;
import dev.tegula.spi.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One copy of a RocksDB or LevelDB database to a new store. One thread runs it, and any may ask for
 * its progress.
 */
public final class Migration {
  private final Path source;
  private final PrintWriter err;
  private final AtomicLong copied = new AtomicLong();
  private final AtomicLong checked = new AtomicLong();
  private long expired;

  /** Prepares to copy a database. Remarks go to {@code err}. */
  public Migration(Path source, PrintWriter err) {
    this.source = source;
    this.err = err;
  }

  /** Returns how far it has got. */
  public String progress() {
    return checked.get() == 0
        ? String.format(Locale.ROOT, "%,d entries copied", copied.get())
        : String.format(Locale.ROOT, "%,d of %,d entries checked", checked.get(), copied.get());
  }

  /**
   * Copies and checks the entries, and returns a summary.
   *
   * @param walDirectory where the database's log is, if the user has said
   */
  @SuppressWarnings("try") // The lock is only held.
  public String run(@Nullable Path walDirectory, Path target, Map<String, String> options)
      throws IOException {
    List<String> files = namesIn(source);
    if (!StoreOpener.isRocksDb(files)) {
      throw CommandException.of(
          "There is no RocksDB or LevelDB database in "
              + source
              + ". Name the directory that has the file CURRENT.");
    }
    requireRocksDb();
    OptionsFile recorded = OptionsFile.in(source, files);
    Path logs = findLog(walDirectory, recorded);
    try (Workspace workspace = Workspace.open();
        Closeable lock = lockOutWriters();
        RocksDbSource database =
            new RocksDbSource(
                source,
                recorded,
                logs,
                workspace.newFolder(Path.of(System.getProperty("java.io.tmpdir"))));
        CheckedCopy copy = new CheckedCopy(target, options)) {
      try {
        database.families.forEach(family -> copy(database, family, copy));
        copy.checkAndFinish(checked::incrementAndGet);
      } catch (CommandException | StoreException e) {
        throw CommandException.of(
            e.getMessage()
                + " The copy in "
                + target
                + " is unfinished and will not open. Remove it.");
      }
      return String.format(
          Locale.ROOT,
          "Copied and checked %,d %s in %,d %s.%s",
          copied.get(),
          copied.get() == 1 ? "entry" : "entries",
          database.families.size(),
          database.families.size() == 1 ? "keyspace" : "keyspaces",
          expired == 0
              ? ""
              : String.format(Locale.ROOT, " Left out %,d that had expired.", expired));
    }
  }

  private void copy(RocksDbSource database, ColumnFamily family, CheckedCopy copy) {
    copy.begin(family.keyspace());
    database.forEach(
        family,
        (key, value, expiry) -> {
          if (copy.put(key, value, expiry)) {
            copied.incrementAndGet();
          } else {
            expired++;
          }
        });
    if (!family.mergeOperator().isEmpty()) {
      err.println(
          Printable.line(
              "The column family '"
                  + family.name()
                  + "' has a merge operator. Its keyspace has the merged values, and no merger."));
      err.flush();
    }
  }

  private static void requireRocksDb() {
    try {
      Class.forName("org.rocksdb.RocksDB", false, Migration.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw CommandException.usage(
          "Pass the rocksdbjni jar that your program uses to --classpath. Maven keeps it under .m2/repository/org/rocksdb/rocksdbjni.");
    }
  }

  /** A checkpoint or a restored backup has its log with it, whatever directory its options name. */
  private Path findLog(@Nullable Path named, OptionsFile recorded) throws IOException {
    if (named == null && recorded.walDirectory().isEmpty()) {
      return source;
    }
    Path directory = named == null ? Path.of(recorded.walDirectory()) : named;
    if (named == null && hasLog(source)) {
      if (hasLog(directory) && !Files.isSameFile(directory, source)) {
        throw CommandException.of(
            "There is a write-ahead log both in %s and in its wal_dir, %s. Name the right one with --wal-dir: the first for a checkpoint or a copy."
                .formatted(source, directory));
      }
      return source;
    }
    if (named == null ? !hasLog(directory) : !Files.isDirectory(directory)) {
      throw CommandException.of(
          "The database's write-ahead log is not in "
              + directory
              + ". Name its directory with --wal-dir, or name an empty directory to migrate without the unflushed writes.");
    }
    err.println(Printable.line("Reading the write-ahead log from " + directory + "."));
    err.flush();
    return directory;
  }

  private static boolean hasLog(Path directory) {
    return namesIn(directory).stream().anyMatch(name -> name.matches("\\d+\\.log"));
  }

  private static List<String> namesIn(Path directory) {
    try (Storage files = Storage.directory(directory)) {
      return files.list();
    }
  }

  /** Shares the database's lock, since a writer would make writes that the copy lacks. */
  private Closeable lockOutWriters() throws IOException {
    Path file = source.resolve("LOCK");
    if (Files.notExists(file)) {
      return () -> {};
    }
    FileChannel channel = FileChannel.open(file);
    if (channel.tryLock(0, Long.MAX_VALUE, true) == null) {
      channel.close();
      throw CommandException.of(
          "The database in "
              + source
              + " is open in another process. Stop that first, or migrate a checkpoint.");
    }
    return channel;
  }
}
