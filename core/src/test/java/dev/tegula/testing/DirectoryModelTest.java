package dev.tegula.testing;

import dev.tegula.Options;
import dev.tegula.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryModelTest {
  @Test
  void randomCallsAgreeWithATreeMap(@TempDir Path root) {
    Seeds.spend(
        15_000,
        "operations",
        seed -> {
          Path folder = root.resolve("store" + seed);
          int steps = 1500;
          try (History history =
              new History(
                  new Dice(seed),
                  new Promises(State.empty()),
                  options -> Store.open(folder, Options.from(options)))) {
            for (int i = 0; i < steps; i++) {
              history.step();
            }
          }
          return steps;
        });
  }
}
