import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.Cursor;
import dev.tegula.Options;
import dev.tegula.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;

/** The program that .ci/platforms runs: write STORE STRATEGY, or check STORE ACKNOWLEDGED. */
public final class Platform {
  private static final Map<String, String> SMALL =
      Map.of("memtable.size", "128K", "table.size", "128K", "level.base", "512K");

  public static void main(String[] arguments) throws IOException {
    Path path = Path.of(arguments[1]);
    if (arguments[0].equals("write")) {
      write(path, arguments[2]);
    } else {
      check(path, Long.parseLong(arguments[2]));
    }
  }

  private static byte[] key(long n) {
    return (Long.reverse(n) + "/" + n).getBytes(UTF_8);
  }

  private static byte[] value(long n) {
    return (n + " ").repeat(n % 10 == 0 ? 200 : 20).getBytes(UTF_8);
  }

  /** Writes until it is killed, and prints how many writes have returned. */
  private static void write(Path path, String strategy) {
    Options.Builder options = Options.from(SMALL).toBuilder().strategy(strategy);
    if (strategy.equals("gear")) {
      options.set("zone.size", "1M").set("zone.count", "256");
    }
    try (Store store = Store.open(path, options.build())) {
      for (long n = 0; ; n++) {
        store.put(key(n), value(n));
        if (n % 100 == 99) {
          System.out.println(n + 1);
        }
      }
    }
  }

  /** Requires a prefix of the writes that includes all that returned, and then writes on. */
  private static void check(Path path, long acknowledged) throws IOException {
    long count = 0;
    boolean appends;
    try (Store store = Store.open(path, Options.from(SMALL));
        Cursor cursor = store.scanUnordered()) {
      while (cursor.next()) {
        count++;
      }
      appends = store.options().asMap().get("strategy").equals("lwc");
    }
    if (count < acknowledged) {
      throw new AssertionError(count + " writes survived, of " + acknowledged);
    }
    if (appends) {
      tearAppends(path);
    }
    try (Store store = Store.open(path, Options.from(SMALL))) {
      requireWrites(store, count);
      for (long n = count; n < count + acknowledged; n++) {
        store.put(key(n), value(n));
      }
      store.compact();
      store.verify();
      requireWrites(store, count + acknowledged);
    }
  }

  private static void requireWrites(Store store, long count) {
    for (long n = 0; n < count; n++) {
      if (!Arrays.equals(store.get(key(n)), value(n))) {
        throw new AssertionError("Write " + n + " is missing or wrong.");
      }
    }
  }

  /** Leaves every table as an append that was cut short would. */
  private static void tearAppends(Path path) throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".table")).toList()) {
        Files.write(file, new byte[20_000], StandardOpenOption.APPEND);
      }
    }
  }
}
