package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Longs;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.jmh.rocksdb.TunedRocksDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksObject;
import org.rocksdb.Status;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.WriteOptions;

/**
 * Transactions per second, each of which reads two random accounts and moves money between them.
 */
@State(Scope.Benchmark)
@Fork(1)
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 5, time = 2)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class TransferBenchmark {
  private static final long DEPOSIT = 1000;

  /** Tegula, or RocksDB's {@code OptimisticTransactionDB} or {@code TransactionDB}. */
  @Param({"tegula", "rocksdb-optimistic", "rocksdb-locking"})
  public String engine;

  @Param({"10", "1000000"})
  public int accounts;

  private Dataset data;
  private Path directory;
  private StoreAdapter loader;
  private Store store;
  private TunedRocksDb rocks;

  /** RocksDB is faster if a thread keeps one transaction object. */
  @State(Scope.Thread)
  public static class Client {
    private org.rocksdb.@Nullable Transaction transaction;
    private @Nullable ReadOptions reads;

    org.rocksdb.Transaction begin(TunedRocksDb rocks) {
      WriteOptions writes = rocks.writeOptions();
      if (rocks.db() instanceof TransactionDB db) {
        transaction =
            transaction == null
                ? db.beginTransaction(writes)
                : db.beginTransaction(writes, transaction);
      } else {
        OptimisticTransactionDB db = (OptimisticTransactionDB) rocks.db();
        transaction =
            transaction == null
                ? db.beginTransaction(writes)
                : db.beginTransaction(writes, transaction);
      }
      return transaction;
    }

    ReadOptions reads() {
      reads = reads == null ? new ReadOptions() : reads;
      return reads;
    }

    @TearDown(Level.Iteration)
    public void tearDown() {
      Stream.of(transaction, reads).filter(Objects::nonNull).forEach(RocksObject::close);
      transaction = null;
      reads = null;
    }
  }

  @Setup
  public void setUp() throws IOException {
    data = new Dataset(accounts, Long.BYTES);
    directory = Files.createTempDirectory("tegula-jmh-");
    if (engine.equals("tegula")) {
      store = Store.open(directory);
      loader = new TegulaAdapter(store);
    } else {
      rocks = new TunedRocksDb(directory, data.size(), this::openRocksDb);
      loader = new RocksDbAdapter(rocks);
    }
    IntStream.range(0, accounts).forEach(n -> loader.put(data.key(n), Longs.toByteArray(DEPOSIT)));
    loader.settle();
    checkTotal();
  }

  private RocksDB openRocksDb(org.rocksdb.Options options, String path) throws RocksDBException {
    if (engine.equals("rocksdb-optimistic")) {
      return OptimisticTransactionDB.open(options, path);
    }
    checkArgument(engine.equals("rocksdb-locking"), "There is no engine %s.", engine);
    try (TransactionDBOptions defaults = new TransactionDBOptions()) {
      return TransactionDB.open(options, defaults, path);
    }
  }

  @Benchmark
  public long transfer(Client client) throws RocksDBException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    int one = random.nextInt(accounts);
    int other = (one + 1 + random.nextInt(accounts - 1)) % accounts;
    // Taking the accounts in order keeps RocksDB's locks from deadlocking.
    byte[] first = data.key(Math.min(one, other));
    byte[] second = data.key(Math.max(one, other));
    long amount = one < other ? 1 : -1;
    return store != null
        ? inTegula(first, second, amount)
        : inRocksDb(client, first, second, amount);
  }

  private long inTegula(byte[] first, byte[] second, long amount) {
    return store.transact(
        tx -> {
          tx.put(first, plus(tx.get(first), -amount));
          tx.put(second, plus(tx.get(second), amount));
          return amount;
        });
  }

  private long inRocksDb(Client client, byte[] first, byte[] second, long amount)
      throws RocksDBException {
    while (true) {
      org.rocksdb.Transaction tx = client.begin(rocks);
      try {
        tx.put(first, plus(tx.getForUpdate(client.reads(), first, true), -amount));
        tx.put(second, plus(tx.getForUpdate(client.reads(), second, true), amount));
        tx.commit();
        return amount;
      } catch (RocksDBException e) {
        if (!EnumSet.of(Status.Code.Busy, Status.Code.TryAgain, Status.Code.TimedOut)
            .contains(e.getStatus().getCode())) {
          throw e;
        }
        tx.rollback();
      }
    }
  }

  private static byte[] plus(byte @Nullable [] balance, long amount) {
    return Longs.toByteArray(Longs.fromByteArray(requireNonNull(balance)) + amount);
  }

  /** This fills the store's caches too. */
  private void checkTotal() {
    long total =
        IntStream.range(0, accounts)
            .mapToLong(n -> Longs.fromByteArray(requireNonNull(loader.get(data.key(n)))))
            .sum();
    checkState(total == accounts * DEPOSIT, "Money was lost or made: the total is %s.", total);
  }

  @TearDown
  public void tearDown() throws IOException {
    try {
      checkTotal();
    } finally {
      loader.close();
      MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
    }
  }
}
