package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkState;

import dev.tegula.cli.bench.Dataset;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.memtable.Memtable;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** One memtable, with no log and no locks around it. */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class MemtableBenchmark {
  @Param("67108864")
  public long size;

  private final Dataset data = new Dataset(Integer.MAX_VALUE, 100);
  private final KeyOrder order = new KeyOrder(1, false, -1);
  private final Batch batch = new Batch();
  private Memtable full;
  private int records;
  private Memtable copier;
  private int inserted;

  @Setup
  public void setUp() {
    full = new Memtable(size, order);
    copier = new Memtable(size, order);
    while (!full.isFull()) {
      put(full, records++);
    }
  }

  private void put(Memtable memtable, int number) {
    byte[] key = data.key(number);
    batch.clear();
    batch.add(key, data.value(key));
    memtable.link(memtable.stage(batch, number + 1L, Memtable.NO_THRESHOLD), 0);
  }

  /** Adds a new key, starting another memtable when one is full. */
  @Benchmark
  public void insert() {
    if (copier.isFull()) {
      copier.close();
      copier = new Memtable(size, order);
      inserted = 0;
    }
    put(copier, inserted++);
  }

  @Benchmark
  public byte[] getHit() {
    GetContext lookup = get(ThreadLocalRandom.current().nextInt(records));
    return data.checked(lookup.key, lookup.isFound() ? lookup.found.copyValue() : null);
  }

  @Benchmark
  public void getMiss() {
    checkState(!get(ThreadLocalRandom.current().nextInt(records, Integer.MAX_VALUE)).isFound());
  }

  private GetContext get(int number) {
    GetContext lookup = order.lookup(data.key(number), Long.MAX_VALUE);
    full.get(lookup);
    return lookup;
  }

  @TearDown
  public void tearDown() {
    full.close();
    copier.close();
  }
}
