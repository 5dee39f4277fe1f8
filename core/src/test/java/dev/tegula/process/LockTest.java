package dev.tegula.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Store;
import dev.tegula.StoreLockedException;
import dev.tegula.testing.Data;
import dev.tegula.testing.Jvm;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LockTest {
  @TempDir Path root;

  /** Says whether a store can be opened. */
  public static final class Knock {
    private Knock() {}

    public static void main(String[] arguments) {
      System.out.print(knock(arguments[0]));
    }

    public static String knock(String path) {
      try {
        Store.open(Path.of(path)).close();
        return "opened";
      } catch (StoreLockedException e) {
        return "locked";
      }
    }
  }

  @Test
  void everySecondOpenIsRefusedAndLeavesTheLockInForce() throws Exception {
    Path folder = root.resolve("store");
    try (Store store = Store.open(folder)) {
      Path link = Files.createSymbolicLink(root.resolve("link"), folder);
      Path relative = Path.of("").toAbsolutePath().relativize(folder);

      for (Path spelling : List.of(folder, link, relative, folder.resolve("../store/."))) {
        assertThat(Knock.knock(spelling.toString())).isEqualTo("locked");
      }
      assertThat(knockFromAnotherClassLoader(folder)).isEqualTo("locked");
      assertThat(Jvm.current().run(Knock.class, link).out()).isEqualTo("locked");
      store.put(Data.key(1), Data.key(1));
    }
    assertThat(Jvm.current().run(Knock.class, folder).out()).isEqualTo("opened");
  }

  private static Object knockFromAnotherClassLoader(Path folder) throws Exception {
    List<URL> urls = new ArrayList<>();
    for (String entry : Jvm.classPath(entry -> true).split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      return loader
          .loadClass(Knock.class.getName())
          .getMethod("knock", String.class)
          .invoke(null, folder.toString());
    }
  }
}
