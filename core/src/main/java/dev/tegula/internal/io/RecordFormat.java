package dev.tegula.internal.io;

import dev.tegula.internal.util.KeyHash;

/**
 * The framing of WAL segments and manifests: a {@link FormatHeader}, then records.
 *
 * <pre>
 * record: checksum u32 | length u32     | payload
 * mark:   checksum u32 | 0xFFFFFFFF u32 | synced offset u64
 * </pre>
 *
 * <p>A mark follows each sync. It distinguishes corruption from a torn tail: bytes that some mark
 * says were synced cannot have been torn. Checksums are masked by position and by a per-file salt,
 * so neither a stale block nor a user's value can pass for a record.
 */
final class RecordFormat {
  static final int HEADER = 8;
  static final int LENGTH_AT = 4;
  static final int MARK = -1;
  static final int MARK_SIZE = HEADER + Long.BYTES;

  private RecordFormat() {}

  static int mask(long salt, long position) {
    return (int) (((salt + position) * KeyHash.GOLDEN) >>> 32);
  }
}
