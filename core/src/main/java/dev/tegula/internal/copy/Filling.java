package dev.tegula.internal.copy;

import dev.tegula.Durability;
import dev.tegula.internal.config.Keys;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Site;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.view.Scan;
import dev.tegula.spi.Shape;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes entries to a new store, which refuses to open until it has them all. So a copy that was
 * cut short cannot be taken for whole.
 */
public final class Filling implements AutoCloseable {
  private static final int BATCH_BYTES = 32 << 10;

  private final Engine target;
  private final Batch batch = new Batch();

  /** Takes over a store that was {@linkplain Site.Purpose#FILL opened to be filled}. */
  public Filling(Engine target) {
    this.target = target;
  }

  /** Returns the options of a copy: those given, over as many of the original's as still apply. */
  public static Map<String, String> optionsFor(
      Map<String, String> kept, Map<String, String> given) {
    Map<String, String> options = new TreeMap<>(kept);
    options
        .keySet()
        .removeAll(List.of(Keys.STORAGE.key(), Keys.LOG_DIRECTORY.key(), Site.UNFINISHED));
    String strategy = given.get(Keys.STRATEGY.key());
    if (strategy != null && !strategy.equals(kept.get(Keys.STRATEGY.key()))) {
      options.keySet().retainAll(List.of(Shape.COMPRESSION.key()));
    }
    options.putAll(given);
    return options;
  }

  /** Copies what a store holds now, and finishes. */
  public void copy(Engine source) {
    Scan scan = source.reads().scanUnordered(null);
    try {
      while (scan.next()) {
        put(scan.key(), scan.value(), scan.expiry());
      }
    } finally {
      scan.close();
    }
    finish();
  }

  void put(byte[] key, byte[] value, long expiry) {
    batch.add(key, value, expiry);
    if (batch.encoded().size() >= BATCH_BYTES) {
      commit();
    }
  }

  private void commit() {
    if (batch.count() > 0) {
      target.committer().write(batch, Durability.BUFFERED);
      batch.clear();
    }
  }

  void finish() {
    commit();
    target.flush();
    target.shop().catalog().dropOption(Site.UNFINISHED);
  }

  @Override
  public void close() {
    target.close();
  }
}
