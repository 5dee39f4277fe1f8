package dev.tegula.process;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Store;
import dev.tegula.internal.strategy.LeveledProvider;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Settings;
import dev.tegula.spi.StrategyProvider;
import dev.tegula.testing.Jvm;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A strategy runs only in the background, so it never adds to the latency of a get or a put. */
class StrategyThreadTest {
  @TempDir Path folder;

  @Test
  void noCallerRunsTheStrategy() throws Exception {
    // The provider is registered for the child alone, so that other tests do not see it.
    Path services = Files.createDirectories(folder.resolve("resources/META-INF/services"));
    Files.writeString(services.resolve(StrategyProvider.class.getName()), Spy.class.getName());
    Jvm.Outcome outcome =
        Jvm.current("-XX:TieredStopAtLevel=1", "-Xbootclasspath/a:" + folder.resolve("resources"))
            .run(Spy.class, folder.resolve("store"));
    assertThat(outcome.out())
        .as(outcome.err())
        .isEqualTo(
            "background [debt, flushOutputs, levelFor, next, passedThrough, purge, searched, stalls], caller []");
  }

  /** The leveled strategy, noting which kind of thread calls each of its methods. */
  public static final class Spy implements StrategyProvider {
    private static final Set<String> BACKGROUND = new ConcurrentSkipListSet<>();
    private static final Set<String> CALLER = new ConcurrentSkipListSet<>();

    public static void main(String[] arguments) {
      try (Store store = Store.open(Path.of(arguments[0]), tiny("strategy", "spy"))) {
        for (int i = 0; i < 3000; i++) {
          store.put(key(i * 7919L % 10_007), value(i, 100));
          for (int j = 0; j < 5; j++) {
            store.get(key((i + j) * 31L % 10_007));
          }
        }
        store.load(List.of(Map.entry(key(1), value(1, 10))).iterator());
        store.compact();
        store.awaitIdle();
      }
      System.out.print("background " + BACKGROUND + ", caller " + CALLER);
    }

    @Override
    public String name() {
      return "spy";
    }

    @Override
    public CompactionStrategy create(Settings settings) {
      CompactionStrategy leveled = new LeveledProvider().create(settings);
      return (CompactionStrategy)
          Proxy.newProxyInstance(
              Spy.class.getClassLoader(),
              new Class<?>[] {CompactionStrategy.class, ReadWatcher.class},
              (proxy, method, arguments) -> {
                boolean ours = Thread.currentThread().getName().startsWith("tegula-");
                (ours ? BACKGROUND : CALLER).add(method.getName());
                return method.getDeclaringClass() == ReadWatcher.class
                    ? null
                    : method.invoke(leveled, arguments);
              });
    }
  }
}
