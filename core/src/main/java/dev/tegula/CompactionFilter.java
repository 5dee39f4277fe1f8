package dev.tegula;

/**
 * Decides which entries compaction may drop. An entry that it rejects stays readable until a
 * compaction meets it, and stays visible to the snapshots and cursors that are open then.
 *
 * <p>Background jobs call it from any thread, and it must not use the store. If it throws, the
 * entry is kept.
 */
@FunctionalInterface
public interface CompactionFilter {
  /** Returns false to have the key deleted. */
  boolean keep(byte[] key, byte[] value);
}
