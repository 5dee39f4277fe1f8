package dev.tegula.internal.tools;

import dev.tegula.Durability;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.read.ScanCursor;
import dev.tegula.spi.Shape;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes entries to a new store. That store refuses to open until it has them all, so a copy that
 * was cut short cannot be mistaken for a complete one.
 */
public final class StoreCopier implements AutoCloseable {
  private static final int BATCH_BYTES = 32 << 10;

  private final Engine target;
  private final Batch batch = new Batch();

  /** Takes over a store that was {@linkplain StoreLocation.Purpose#FILL opened to be filled}. */
  public StoreCopier(Engine target) {
    this.target = target;
  }

  /** Returns the options of a copy: those given, and those of the original that still apply. */
  public static Map<String, String> optionsFor(
      Map<String, String> kept, Map<String, String> given) {
    Map<String, String> options = new TreeMap<>(kept);
    options.remove(OptionKeys.STORAGE.key());
    options.remove(OptionKeys.LOG_DIRECTORY.key());
    options.remove(StoreLocation.UNFINISHED);
    String strategy = given.get(OptionKeys.STRATEGY.key());
    if (strategy != null && !strategy.equals(kept.get(OptionKeys.STRATEGY.key()))) {
      options.keySet().retainAll(List.of(Shape.COMPRESSION.key()));
    }
    options.putAll(given);
    return options;
  }

  /** Copies what a store holds now, and finishes. */
  public void copy(Engine source) {
    ScanCursor scan = source.reads().scanUnordered(null);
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
      target.pipeline.write(batch, Durability.BUFFERED);
      batch.clear();
    }
  }

  void finish() {
    commit();
    target.flush();
    target.versions.dropOption(StoreLocation.UNFINISHED);
  }

  @Override
  public void close() {
    target.close();
  }
}
