package dev.tegula.internal.tools;

import com.google.common.collect.Maps;
import dev.tegula.Durability;
import dev.tegula.StoreException;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.config.StoredOptions;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ReadView;
import dev.tegula.internal.read.ScanCursor;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.spi.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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

  /**
   * Returns the options of a copy: {@code given}, plus those of the original's explicit options
   * that still apply.
   */
  public static Map<String, String> optionsFor(
      Map<String, String> kept, Map<String, String> given) {
    StoredOptions stored = StoredOptions.of(kept);
    Map<String, String> options = stored.chosen();
    options.remove(OptionKeys.STORAGE.key());
    options.remove(OptionKeys.LOG_DIRECTORY.key());
    options.remove(StoreLocation.UNFINISHED);
    String strategy = given.get(OptionKeys.STRATEGY.key());
    String before = kept.get(OptionKeys.STRATEGY.key());
    if (strategy != null && stored.allowsOldDefault(strategy)) {
      options.keySet().removeIf(key -> key.startsWith(before + "."));
    } else if (strategy != null && !strategy.equals(before)) {
      options
          .keySet()
          .retainAll(
              List.of(
                  Shape.COMPRESSION.key(),
                  OptionKeys.MERGER.key(),
                  OptionKeys.FILTER_PERIOD.key()));
    }
    options.putAll(given);
    return options;
  }

  /**
   * Copies what every keyspace holds now, and finishes. It throws if one of them is dropped
   * meanwhile.
   */
  public void copy(Engine source) {
    List<LsmTree> trees = new ArrayList<>();
    Snapshots.Hold moment =
        source.keyspaces.exclusively(
            () -> {
              trees.addAll(source.keyspaces.all());
              return source.snapshot();
            });
    try {
      for (LsmTree tree : trees) {
        copy(
            tree,
            ReadView.of(moment),
            tree.name.isEmpty()
                ? defaultKeyspace()
                : keyspace(tree.name, tree.config().keptByKeyspace().asMap()));
      }
    } finally {
      moment.release();
    }
    finish();
  }

  /** Copies what one keyspace holds now to the default one, and finishes. */
  public void copy(LsmTree source) {
    copy(source, null, target.keyspaces.defaultTree());
    finish();
  }

  private void copy(LsmTree source, @Nullable ReadView moment, LsmTree into) {
    ScanCursor scan = source.reads.scanUnordered(moment);
    try {
      while (scan.next()) {
        put(into, scan.key(), scan.value(), scan.expiry());
      }
    } finally {
      scan.close();
    }
  }

  LsmTree defaultKeyspace() {
    return target.keyspaces.defaultTree();
  }

  /**
   * Creates a keyspace with the options of its original, unless those need zones that the copy
   * lacks.
   */
  LsmTree keyspace(String name, Map<String, String> kept) {
    return keyspace(target, name, kept);
  }

  /** Like {@link #keyspace(String, Map)}, in any store. */
  public static LsmTree keyspace(Engine target, String name, Map<String, String> kept) {
    boolean fits = !Providers.needsZones(kept) || target.location.storage().zones().isPresent();
    return target.keyspace(
        name,
        fits
            ? withoutInherited(StoredOptions.of(kept), target.config().asMap())
            : optionsFor(
                kept, Map.of(OptionKeys.STRATEGY.key(), OptionKeys.STRATEGY.defaultValue())));
  }

  /** Leaves out the defaults that the keyspace will inherit, so that they remain defaults. */
  private static Map<String, String> withoutInherited(
      StoredOptions kept, Map<String, String> inherited) {
    String strategy = OptionKeys.STRATEGY.key();
    return Objects.equals(kept.values().get(strategy), inherited.get(strategy))
        ? Maps.filterKeys(
            kept.values(),
            key ->
                !kept.defaults().contains(key)
                    || !Objects.equals(kept.values().get(key), inherited.get(key)))
        : kept.values();
  }

  void put(LsmTree into, byte[] key, byte[] value, long expiry) {
    if (value.length > Batch.MAX_VALUE) {
      throw new StoreException(
          "Merges have grown a value to "
              + value.length
              + " bytes, and only 256 MiB can be copied. Shorten or delete it first.");
    }
    batch.use(into.id).add(key, value, expiry);
    commitIfFull();
  }

  void merge(LsmTree into, byte[] key, byte[] operand, long expiry) {
    batch.use(into.id).addOperand(key, operand, expiry);
    commitIfFull();
  }

  private void commitIfFull() {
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

  /** Moves all that has been written to tables. */
  void flush() {
    commit();
    target.flush();
  }

  void finish() {
    flush();
    target.versions.dropOption(StoreLocation.UNFINISHED);
  }

  @Override
  public void close() {
    target.close();
  }
}
