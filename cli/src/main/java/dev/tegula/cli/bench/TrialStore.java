package dev.tegula.cli.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.tegula.Cursor;
import dev.tegula.Store;
import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The store that a trial measures, which is Tegula or a peer, with its dataset and statistics. */
final class TrialStore implements AutoCloseable {
  private static final int ROWS = 50;

  private static final byte[] FIRST = {};
  private static final byte[] END = HexFormat.of().parseHex("ff".repeat(Dataset.KEY_SIZE + 1));

  final Engine engine;

  private final @Nullable Store store;
  private final TrialEngine opened;
  private final Dataset data;
  private final boolean sequential;
  private final boolean scans;

  /** Opens an empty engine. */
  TrialStore(Trial trial, Dataset data, Path directory, boolean sequential) {

    this.data = data;
    this.sequential = sequential;
    this.opened = TrialEngine.open(trial, directory, data.size());
    this.engine = opened.engine();
    this.store = opened.store();
    this.scans = store == null ? !"disk".equals(trial.peer()) : store.isOrdered();
  }

  private byte[] key(long number) {
    return sequential ? Dataset.ascendingKey(number) : data.key(number);
  }

  void put(long number) {
    byte[] key = key(number);
    engine.put(key, data.value(key));
    if (scans && ThreadLocalRandom.current().nextInt(TrialEngine.PUTS_PER_SEEK) == 0) {
      seek(number);
    }
  }

  void get(long number) {
    byte[] key = key(number);
    data.checked(key, engine.get(key));
  }

  void miss(long number) {
    byte[] key = key(number);
    key[key.length - 1] ^= 1;
    checkState(engine.get(key) == null, "The store found a key that was never put.");
  }

  void delete(long number) {
    engine.delete(key(number));
  }

  void seek(long number) {
    byte[] key = key(number);
    int[] rows = {0};
    engine.scan(
        key,
        END,
        ROWS,
        value ->
            checkState(
                (rows[0]++ == 0 ? data.checked(key, value) : value).length == data.valueSize()));
    checkState(rows[0] > 0, "The seek missed its key.");
  }

  void warmCaches() {
    scan(() -> {});
  }

  /** Scans every value, and calls {@code eachRow} for each. */
  void scan(Runnable eachRow) {

    long[] rows = {0};
    Consumer<byte[]> reader =
        value -> {
          rows[0] += value.length == data.valueSize() ? 1 : 0;
          eachRow.run();
        };
    if (store == null || store.isOrdered()) {
      engine.scan(FIRST, END, Integer.MAX_VALUE, reader);
    } else {
      try (Cursor cursor = store.scanUnordered()) {
        while (cursor.next()) {
          reader.accept(cursor.value());
        }
      }
    }
    checkState(
        rows[0] == data.records(), "The scan saw %s of %s records.", rows[0], data.records());
  }

  /** Returns the total number of tables that gets have searched, or empty for a peer. */
  OptionalLong tablesSearched() {
    return store == null
        ? OptionalLong.empty()
        : OptionalLong.of(store.stats().filterPositives() + store.stats().filterFalsePositives());
  }

  /** Returns the size of the store's files divided by the size of its records. */
  double spaceAmplification() {
    return (double) opened.diskBytes() / data.size();
  }

  @Nullable Double zoneUtilisation() {
    return store == null || store.stats().zones().isEmpty()
        ? null
        : store.stats().zoneUtilisation();
  }

  @Override
  public void close() {
    engine.close();
  }
}
