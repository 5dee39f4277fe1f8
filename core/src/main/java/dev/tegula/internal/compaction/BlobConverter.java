package dev.tegula.internal.compaction;

import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.read.ReadState;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * Moves values between a table and blob files while the table is rewritten, after the threshold has
 * changed. It stops at a budget, and leaves the rest for a later rewrite.
 */
final class BlobConverter implements UnaryOperator<Entry> {
  /** The size from which values belong in blob files, and how many bytes one job may move. */
  record Rule(int threshold, long budget) {
    private static final int BUDGET_TABLES = 8;

    static Rule of(int threshold, long tableSize) {
      return new Rule(threshold, BUDGET_TABLES * tableSize);
    }

    /** A moved value takes space twice, until its old copy is deleted. */
    boolean fitsIn(SpaceManager space) {
      return space.spare() > 2 * budget;
    }
  }

  private final Rule rule;
  private final ReadState readState;
  private final Visibility visibility;
  private final BlobFileWriter blobWriter;
  private final Entry converted = new Entry();
  private long moved;

  /** The read state must be pinned from before the snapshots were listed until the job ends. */
  BlobConverter(Rule rule, ReadState readState, Visibility visibility, BlobFileWriter blobWriter) {
    this.rule = rule;
    this.readState = readState;
    this.visibility = visibility;
    this.blobWriter = blobWriter;
  }

  @Override
  public Entry apply(Entry entry) {
    if (moved < rule.budget && entry.kind.isInline() && entry.valueSize() >= rule.threshold) {
      return separate(entry);
    }
    if (moved < rule.budget && entry.kind.isBlob() && entry.handle().length() < rule.threshold) {
      return inline(entry);
    }
    return entry;
  }

  private Entry separate(Entry entry) {
    byte[] value = entry.copyValue();
    BlobHandle handle =
        new BlobHandle(
            blobWriter.nextSyntheticNumber(), 0, value.length, Checksum.of(value, 0, value.length));
    blobWriter.add(handle.number(), readState.order.userKey(entry), value);
    byte[] encoded = new byte[BlobHandle.SYNTHETIC_SIZE];
    handle.write(Bytes.wrap(encoded), 0);
    moved += value.length + entry.keyLength + BlobFileWriter.OVERHEAD;
    return convert(entry, encoded);
  }

  /** The blob of an entry that no reader can see may be gone, so that entry becomes a tombstone. */
  private Entry inline(Entry entry) {
    byte[] key = readState.order.userKey(entry);
    BlobHandle handle = readState.version().liveBlob(key, entry.handle().number(), visibility);
    if (handle == null) {
      entry.becomeTombstone();
      return entry;
    }
    moved += handle.length();
    return convert(entry, readState.read(key, handle));
  }

  private Entry convert(Entry entry, byte[] value) {
    ByteBuffer bytes = Bytes.wrap(Arrays.copyOf(value, value.length + entry.kind.suffix()));
    if (entry.kind.suffix() > 0) {
      bytes.putLong(value.length, entry.expiry());
    }
    converted.setKey(entry);
    converted.sequence = entry.sequence;
    converted.kind = entry.kind.converted();
    converted.setValue(bytes, 0, bytes.capacity());
    return converted;
  }
}
