package dev.tegula.ycsb;

import dev.tegula.Options;
import dev.tegula.Store;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/**
 * The YCSB binding for Tegula.
 *
 * <p>The property {@code tegula.dir} names the store's directory. Every other property that starts
 * with {@code tegula.} is a store option, as in {@code tegula.memtable.size=16M}.
 */
public final class TegulaClient extends EmbeddedClient {
  /** The prefix of this binding's property names. */
  public static final String PREFIX = "tegula.";

  /** The property that names the store's directory. */
  public static final String DIRECTORY = PREFIX + "dir";

  /** Creates a client, as YCSB does for each of its threads. */
  public TegulaClient() {}

  /** Wraps a store as an engine. Closing the engine closes the store. */
  public static Engine engineOf(Store store) {
    return new TegulaEngine(store);
  }

  /** Returns the store options among {@code properties}, without their prefix. */
  public static Map<String, String> storeOptions(Properties properties) {
    Map<String, String> options = new TreeMap<>();
    for (String name : properties.stringPropertyNames()) {
      if (name.startsWith(PREFIX) && !name.equals(DIRECTORY)) {
        options.put(name.substring(PREFIX.length()), properties.getProperty(name).strip());
      }
    }
    return options;
  }

  @Override
  protected String directoryProperty() {
    return DIRECTORY;
  }

  @Override
  protected Engine open(Path directory) {
    return new TegulaEngine(Store.open(directory, Options.from(storeOptions(getProperties()))));
  }
}
