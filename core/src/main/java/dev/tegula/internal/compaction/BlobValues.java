package dev.tegula.internal.compaction;

import dev.tegula.CorruptionException;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.version.GarbageDelta;
import dev.tegula.internal.version.Version;
import org.jspecify.annotations.Nullable;

/**
 * Reads the blobs of a compaction's entries. It pins a read state only briefly, so a long job holds
 * no memtable.
 */
record BlobValues(
    ReadStates readStates, Snapshots snapshots, Version version, GarbageDelta garbage) {
  /** Returns an entry's blob, or null if it is damaged or no reader can reach it. */
  byte @Nullable [] read(Entry entry) {
    byte[] key = version.order().userKey(entry);
    long number = entry.handle().number();
    try (ReadStates.Pin pin = readStates.pin()) {
      Version latest = pin.state().version();
      BlobHandle handle = latest.liveBlob(key, number, snapshots.over(latest));
      return handle == null ? null : pin.state().read(key, handle);
    } catch (CorruptionException e) {
      return null; // The entry stays, and reads of it report the damage.
    }
  }

  /** Counts an entry's blob as dead. For a merge operand, that is the blob of its base value. */
  void drop(Entry entry) {
    int keyLength = entry.keyLength - version.order().prefix();
    if (entry.kind.isBlob()) {
      garbage.addDeadBlob(version, keyLength, entry.handle());
    } else if (entry.kind.isOperand()) {
      GetContext base = version.order().lookup(version.order().userKey(entry), entry.sequence);
      try (ReadStates.Pin pin = readStates.pin()) {
        pin.state().find(base);
        if (base.found.kind.isBlob()) {
          garbage.addDeadBlob(version, keyLength, base.found.handle());
        }
      }
    }
  }
}
