package dev.tegula.internal.version;

import com.google.common.collect.ImmutableSortedMap;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change to the store's {@link ManifestState}.
 *
 * @param defined the keyspaces that are created, or get other options
 * @param trees the changes to files, by keyspace id
 * @param flushPoint where recovery starts after a flush, or null for other edits
 * @param history what is {@linkplain LogHistory#since new} in the history, or null if nothing is
 */
record ManifestEdit(
    List<KeyspaceDefinition> defined,
    List<Integer> dropped,
    SortedMap<Integer, VersionEdit> trees,
    @Nullable FlushPoint flushPoint,
    @Nullable LogHistory history) {
  static ManifestEdit defining(KeyspaceDefinition keyspace) {
    return new ManifestEdit(List.of(keyspace), List.of(), ImmutableSortedMap.of(), null, null);
  }

  static ManifestEdit dropping(int keyspace, LogHistory history) {
    return new ManifestEdit(List.of(), List.of(keyspace), ImmutableSortedMap.of(), null, history);
  }
}
