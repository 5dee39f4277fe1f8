package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkState;

import dev.tegula.internal.table.format.Filter;
import dev.tegula.internal.table.format.FilterKind;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.internal.util.Encoder;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The filter of one table, at ten bits a key. */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class FilterBenchmark {
  private static final int KEYS = 250_000;

  @Param({"blocked", "guava"})
  public String filter;

  private final long[] hashes = ThreadLocalRandom.current().longs(KEYS).toArray();
  private FilterKind kind;
  private DirectMemory memory;
  private Filter built;

  @Setup
  public void setUp() {
    kind = FilterKind.valueOf(filter.toUpperCase(Locale.ROOT));
    Encoder bytes = build();
    memory = new DirectMemory(bytes.size());
    built = kind.read(memory.bytes().put(0, bytes.array(), 0, bytes.size()));
  }

  /** Scores keys added. */
  @Benchmark
  @OperationsPerInvocation(KEYS)
  public Encoder build() {
    Encoder bytes = new Encoder();
    kind.write(hashes, KEYS, 10, 0, bytes);
    return bytes;
  }

  @Benchmark
  public void probeHit() {
    checkState(built.mayContain(hashes[ThreadLocalRandom.current().nextInt(KEYS)]));
  }

  @Benchmark
  public boolean probeMiss() {
    return built.mayContain(ThreadLocalRandom.current().nextLong());
  }

  @TearDown
  public void tearDown() {
    memory.close();
  }
}
