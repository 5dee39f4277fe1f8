package dev.tegula.cli.migrate;

import com.google.common.base.CharMatcher;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WALRecoveryMode;

/** A RocksDB or LevelDB database, opened read-only. Its unflushed log is replayed in memory. */
final class RocksDbSource implements AutoCloseable {
  private static final int OPEN_FILES = 256;

  /** No {@code TtlDB} wrote a value before this second, in May 2013. */
  private static final long TTL_DB_RELEASED = 1_368_146_402;

  /** Takes an entry. */
  interface Visitor {
    void visit(byte[] key, byte[] value, @Nullable Instant expiry);
  }

  final List<ColumnFamily> families = new ArrayList<>();
  private final List<ColumnFamilyHandle> handles = new ArrayList<>();
  private final List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
  private final Path path;
  private final DBOptions options;
  private final RocksDB database;

  /** Opens the database. RocksDB writes its own diagnostic log to {@code scratch}. */
  RocksDbSource(Path path, OptionsFile recorded, Path walDirectory, Path scratch) {
    RocksDB.loadLibrary();
    this.path = path;
    // By default RocksDB would silently stop replaying the log at a write that it cannot apply.
    options =
        new DBOptions()
            .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords)
            .setWalDir(walDirectory.toString())
            .setDbLogDir(scratch.toString())
            .setMaxOpenFiles(OPEN_FILES);
    try (Options listing = new Options()) {
      List<byte[]> names = RocksDB.listColumnFamilies(listing, path.toString());
      // Old versions answer a damaged manifest with no names. Opening then says what is wrong.
      for (byte[] name : names.isEmpty() ? List.of(RocksDB.DEFAULT_COLUMN_FAMILY) : names) {
        ColumnFamily family = ColumnFamily.of(name, recorded);
        families.add(family);
        descriptors.add(new ColumnFamilyDescriptor(name, family.newOptions()));
      }
      database = RocksDB.openReadOnly(options, path.toString(), descriptors, handles);
    } catch (RocksDBException e) {
      closeOptions();
      throw refusal(e);
    }
  }

  /**
   * Visits the entries of a column family in order, with merge operands and separated values
   * resolved.
   */
  void forEach(ColumnFamily family, Visitor visitor) {
    try (ReadOptions read = new ReadOptions().setFillCache(false).setTotalOrderSeek(true);
        RocksIterator entries = database.newIterator(handles.get(families.indexOf(family)), read)) {
      for (entries.seekToFirst(); entries.isValid(); entries.next()) {
        Duration timeToLive = family.timeToLive();
        if (timeToLive == null) {
          visitor.visit(entries.key(), entries.value(), null);
        } else {
          visitStamped(entries.key(), entries.value(), timeToLive, visitor);
        }
      }
      entries.status();
    } catch (RocksDBException e) {
      throw refusal(e);
    }
  }

  /** A {@code TtlDB} ends each value with its time in seconds, as four little-endian bytes. */
  private static void visitStamped(
      byte[] key, byte[] stamped, Duration timeToLive, Visitor visitor) {
    int length = stamped.length - Integer.BYTES;
    long seconds =
        length < 0 ? 0 : ByteBuffer.wrap(stamped).order(ByteOrder.LITTLE_ENDIAN).getInt(length);
    if (seconds < TTL_DB_RELEASED
        || seconds > Instant.now().plus(Duration.ofDays(365)).getEpochSecond()) {
      throw CommandException.of(
          "The database was last opened as a TtlDB, but the value of '"
              + Printable.of(key)
              + "' does not end in a timestamp.");
    }
    visitor.visit(
        key,
        Arrays.copyOf(stamped, length),
        timeToLive.isZero() ? null : Instant.ofEpochSecond(seconds).plus(timeToLive));
  }

  private CommandException refusal(RocksDBException cause) {
    String message = String.valueOf(cause.getMessage());
    String lower = message.toLowerCase(Locale.ROOT);
    String advice = "";
    if (lower.contains("merge")) {
      String operators =
          families.stream()
              .filter(ColumnFamily::lacksOperator)
              .map(family -> " '" + family.name() + "' has " + family.mergeOperator() + ".")
              .collect(Collectors.joining());
      advice =
          " It holds operands of a merge operator that this command cannot run."
              + operators
              + " Call flush and compactRange in your own program, which merges them, and try again.";
    } else if (lower.contains("comparator")) {
      advice = " Tegula orders keys only as unsigned bytes.";
    } else if (lower.matches("(?s).*(format.?version|magic number|not supported|unsupported).*")) {
      advice = " Use the rocksdbjni that wrote it or, for LevelDB, one from 6 to 10.";
    }
    return CommandException.of(
        "RocksDB cannot read "
            + path
            + ": "
            + CharMatcher.is('.').trimTrailingFrom(message)
            + "."
            + advice);
  }

  private void closeOptions() {
    descriptors.forEach(descriptor -> descriptor.getOptions().close());
    options.close();
  }

  @Override
  public void close() {
    handles.forEach(ColumnFamilyHandle::close);
    database.close();
    closeOptions();
  }
}
