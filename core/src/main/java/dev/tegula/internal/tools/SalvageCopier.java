package dev.tegula.internal.tools;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.tegula.Durability;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ScanCursor;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.spi.Storage;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies the current entries of a damaged store. One pass notes the newest put or tombstone of each
 * key in a scratch store. A second copies those, and sorts the merge operands on them in another
 * scratch store, from which they are replayed.
 */
final class SalvageCopier {
  /** Each operand is three scratch entries, keyed by its sequence number and one of these tags. */
  private static final int KEY = 0;

  private static final int OPERAND = 1;
  private static final int DETAILS = 2;

  private final SalvageReader salvaged;
  private final Storage logs;
  private final @Nullable String only;
  private final Engine newest;
  private final Engine operands;
  private final StoreCopier copier;
  private final Map<Integer, LsmTree> notes = new HashMap<>();
  private final Map<Integer, LsmTree> copies = new HashMap<>();
  private final Map<Integer, RangeTombstones> ranges = new HashMap<>();
  private final long now = InstantSource.system().millis();
  private long keys;

  SalvageCopier(
      SalvageReader salvaged,
      Storage logs,
      @Nullable String only,
      Engine newest,
      Engine operands,
      StoreCopier copier) {
    this.salvaged = salvaged;
    this.logs = logs;
    this.only = only;
    this.newest = newest;
    this.operands = operands;
    this.copier = copier;
  }

  /** Returns how many keys it has saved. */
  long copy() {
    salvaged.forEach(
        logs,
        this::isWanted,
        (keyspace, key, sequence, expiry, isOperand, value) -> {
          if (!isOperand && sequence > noteOf(keyspace.definition.id(), key)) {
            note(keyspace.definition.id(), key, sequence);
          }
        });
    salvaged.keyspaces().stream().filter(this::isWanted).forEach(this::create);
    salvaged.forEach(logs, this::isWanted, this::copyIfCurrent);
    replayOperands();
    return keys;
  }

  private boolean isWanted(SalvagedKeyspace keyspace) {
    return only == null || only.equals(keyspace.definition.name());
  }

  private void create(SalvagedKeyspace keyspace) {
    String name = keyspace.definition.name();
    ranges.put(keyspace.definition.id(), keyspace.ranges());
    copies.put(
        keyspace.definition.id(),
        only != null || name.isEmpty()
            ? copier.defaultKeyspace()
            : copier.keyspace(name, keyspace.options()));
  }

  private LsmTree notesOf(int keyspace) {
    return notes.computeIfAbsent(
        keyspace,
        id ->
            id == KeyspaceDefinition.DEFAULT_ID
                ? newest.keyspaces.defaultTree()
                : newest.keyspace("of " + id, Map.of()));
  }

  /**
   * Returns the sequence number of a key's newest put or tombstone, negated once the key has been
   * counted.
   */
  private long noteOf(int keyspace, byte[] key) {
    byte[] sequence = notesOf(keyspace).reads.get(key, null);
    return sequence == null ? 0 : Longs.fromByteArray(sequence);
  }

  private void note(int keyspace, byte[] key, long sequence) {
    newest.pipeline.write(
        notesOf(keyspace), key, Longs.toByteArray(sequence), EntryKind.NEVER, Durability.BUFFERED);
  }

  private void copyIfCurrent(
      SalvagedKeyspace keyspace,
      byte[] key,
      long sequence,
      long expiry,
      boolean isOperand,
      @Nullable Supplier<byte @Nullable []> value) {
    int id = keyspace.definition.id();
    long noted = noteOf(id, key);
    boolean current =
        (isOperand ? sequence > Math.abs(noted) : sequence == noted)
            && expiry > now
            && requireNonNull(ranges.get(id)).hiding(key, 0, key.length, sequence, Long.MAX_VALUE)
                == null;
    byte[] bytes = current && value != null ? value.get() : null;
    if (bytes != null && isOperand) {
      Batch batch = new Batch();
      batch.add(partOf(sequence, KEY), key);
      batch.add(partOf(sequence, OPERAND), bytes);
      batch.add(
          partOf(sequence, DETAILS),
          ByteBuffer.allocate(Integer.BYTES + Long.BYTES).putInt(id).putLong(expiry).array());
      operands.pipeline.write(batch, Durability.BUFFERED);
    } else if (bytes != null) {
      copier.put(requireNonNull(copies.get(id)), key, bytes, expiry);
      note(id, key, -sequence); // The same version may be in two files, and must be counted once.
      keys++;
    }
  }

  private static byte[] partOf(long sequence, int part) {
    return ByteBuffer.allocate(Long.BYTES + 1).putLong(sequence).put((byte) part).array();
  }

  private void replayOperands() {
    ScanCursor scan = operands.keyspaces.defaultTree().reads.scanUnordered(null);
    try {
      while (scan.next()) {
        byte[] key = scan.value();
        byte[] operand = nextPart(scan);
        ByteBuffer details = ByteBuffer.wrap(nextPart(scan));
        int id = details.getInt();
        copier.merge(requireNonNull(copies.get(id)), key, operand, details.getLong());
        if (noteOf(id, key) >= 0) {
          note(id, key, -1);
          keys++;
        }
      }
    } finally {
      scan.close();
    }
  }

  private static byte[] nextPart(ScanCursor scan) {
    checkState(scan.next(), "A part of an operand is missing from the scratch store.");
    return scan.value();
  }
}
