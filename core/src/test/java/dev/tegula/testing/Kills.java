package dev.tegula.testing;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Kills a JVM of concurrent writers with SIGKILL, again and again on one store. Each writer
 * acknowledges its batches in a mapped file, which outlives it to the very last one.
 */
public final class Kills {
  private static final int WRITERS = 3;
  private static final int SLOTS = 2000;

  /** However slow the machine, a victim gets this far. */
  private static final int LEAST_BATCHES = 200;

  private Kills() {}

  /** Writes until killed, given a store, a file for acknowledgements, and options. */
  public static void main(String[] arguments) throws IOException {
    Options.Builder options = Options.builder();
    for (int i = 2; i < arguments.length; i += 2) {
      options.set(arguments[i], arguments[i + 1]);
    }
    ByteBuffer acknowledged;
    try (RandomAccessFile file = new RandomAccessFile(arguments[1], "rw")) {
      acknowledged = file.getChannel().map(MapMode.READ_WRITE, 0, WRITERS * Long.BYTES);
    }
    Store store = Store.open(Path.of(arguments[0]), options.build());
    System.out.println("open");
    Thread orphaned = new Thread(Kills::haltWithParent);
    orphaned.setDaemon(true);
    orphaned.start();
    Threads.race(
        WRITERS,
        writer -> {
          for (long n = decode(store.get(key(writer))) + 1; ; n++) {
            store.write(
                new WriteBatch().put(key(writer), encode(n)).put(slot(writer, n), payload(n)),
                Durability.LOGGED);
            acknowledged.putLong(writer * Long.BYTES, n);
          }
        });
  }

  private static void haltWithParent() {
    ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().join());
    Runtime.getRuntime().halt(1);
  }

  private static byte[] slot(int writer, long n) {
    return key((writer + 1L) * SLOTS + n * 7919 % SLOTS);
  }

  private static byte[] payload(long n) {
    return Data.value(n, n % 100 == 0 ? 6000 : (int) (n % 200));
  }

  /** Kills one JVM, and checks the store or, now and then, leaves recovery to the next victim. */
  public static void round(long seed, Path acknowledgements, Path store, Options options)
      throws IOException, InterruptedException {
    Dice dice = new Dice(seed);

    for (int kills = dice.oneOf(1, 1, 2); kills > 0; kills--) {
      Process child = start(acknowledgements, store, options);
      try {
        awaitOpen(child);
        long start = total(acknowledgements);
        Thread.sleep(dice.oneOf(20, 300, 700) + dice.below(100));
        while (child.isAlive() && total(acknowledgements) < start + LEAST_BATCHES) {
          Thread.sleep(20);
        }
        assertThat(child.isAlive()).as("the writers' JVM runs until it is killed").isTrue();
      } finally {
        child.destroyForcibly().waitFor();
      }
    }
    try (Store survivor = Store.open(store, options)) {
      verify(survivor, acknowledged(acknowledgements));
    }
  }

  static Process start(Path acknowledgements, Path store, Options options) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of(store, acknowledgements));
    options.asMap().forEach((key, value) -> arguments.addAll(List.of(key, value)));
    return new ProcessBuilder(Jvm.brief().command(Kills.class, arguments.toArray()))
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  static void awaitOpen(Process child) throws IOException {
    assertThat(child.inputReader().readLine())
        .as("the first line from the writers' JVM")
        .isEqualTo("open");
  }

  /** Returns the last batch that each writer has acknowledged. */
  static long[] acknowledged(Path acknowledgements) throws IOException {
    ByteBuffer counts = ByteBuffer.wrap(Files.readAllBytes(acknowledgements));
    return IntStream.range(0, WRITERS).mapToLong(writer -> counts.getLong()).toArray();
  }

  private static long total(Path acknowledgements) throws IOException {
    return LongStream.of(acknowledged(acknowledgements)).sum();
  }

  /** Checks that a store has whole batches, in order, up to those acknowledged or beyond. */
  static void verify(Store store, long[] acknowledged) {
    for (int writer = 0; writer < WRITERS; writer++) {
      long last = decode(store.get(key(writer)));
      assertThat(last)
          .as("the last batch of writer %d that survived, against the last acknowledged", writer)
          .isGreaterThanOrEqualTo(acknowledged[writer]);
      for (long n = last; n > last - SLOTS; n--) {
        assertThat(store.get(slot(writer, Math.floorMod(n, SLOTS))))
            .as("the value of batch %d of writer %d after the kill", n, writer)
            .isEqualTo(n > 0 ? payload(n) : null);
      }
    }
  }
}
