package dev.tegula.cli.common;

import com.google.common.base.Splitter;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code --classpath} flag, which adds the user's jars to a command. */
public final class ClassPath {
  /** The name of the flag. */
  public static final String FLAG = "--classpath";

  private static final String LOADER = "tegula --classpath";

  @Option(
      names = FLAG,
      paramLabel = "PATH",
      description =
          "Extra jars, in the form of java -cp. Use it for your own strategy or merge operator, a benchmark peer, a YCSB binding, or RocksDB.")
  private String path = "";

  /** Creates the flag, for picocli to fill in. */
  public ClassPath() {}

  /** Returns this program's own class path, followed by the user's. */
  String withOwn() {
    return String.join(File.pathSeparator, entriesWithOwn(path));
  }

  private static List<String> entriesWithOwn(String path) {
    return Splitter.on(File.pathSeparator)
        .omitEmptyStrings()
        .splitToList(System.getProperty("java.class.path") + File.pathSeparator + path);
  }

  /** Returns whether this class came from a {@link #newLoader}. */
  public static boolean isInEffect() {
    return LOADER.equals(ClassPath.class.getClassLoader().getName());
  }

  /**
   * Returns a loader of this program and the user's jars together. A child loader would not do,
   * because the engine looks for services only beside its own classes.
   */
  public static ClassLoader newLoader(String path) throws MalformedURLException {
    List<String> own = entriesWithOwn("");
    List<URL> urls = new ArrayList<>();
    for (String entry : entriesWithOwn(path)) {
      File file =
          new File(entry.endsWith("*") ? entry.substring(0, entry.length() - 1) + "." : entry);
      if (!file.exists() && !own.contains(entry) && !entry.endsWith("*")) {
        throw CommandException.usage(FLAG + " names " + entry + ", which does not exist.");
      }
      File[] jars =
          entry.endsWith("*")
              ? file.listFiles((folder, name) -> name.matches("(?i).*\\.jar"))
              : new File[] {file};
      for (File jar : jars == null ? new File[0] : jars) {
        urls.add(jar.toURI().toURL());
      }
    }
    return new URLClassLoader(
        LOADER, urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }
}
