package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.util.KeyHash;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the gets of a hot counter quick. With a built-in merger of longs, an operand whose key has
 * a value in the same memtable is stored as the new total. The WAL still has the operand. It
 * belongs to the memtable's writer.
 */
public final class RunningTotals {
  /** A key with this many operands is hot enough to be worth a read of its value. */
  private static final int HOT = 16;

  /** Only one operand in 2^SAMPLE_BITS checks whether its key is hot. */
  private static final int SAMPLE_BITS = 4;

  /**
   * The keyspace, which knows the merger and the versions that are in other memtables and in
   * tables.
   */
  public interface Source {
    MergeOperator merger();

    /**
     * Returns the value that a key had at a sequence number, if it has this expiry and can be read.
     */
    byte @Nullable [] valueAt(byte[] key, long sequence, long expiry);
  }

  private final Source source;
  private final KeyOrder order;
  private final KeyNodes nodes;
  private final VersionChains versions;
  private final Entry operand = new Entry();
  private final Entry previous = new Entry();

  RunningTotals(Source source, KeyOrder order, KeyNodes nodes, VersionChains versions) {
    this.source = source;
    this.order = order;
    this.nodes = nodes;
    this.versions = versions;
  }

  /**
   * Replaces an operand by the total if that is cheap. The operand is about to become a node's
   * newest version.
   */
  void fold(int node, int version, RangeTombstones ranges) {
    LongBinaryOperator merger = source.merger().numeric;
    if (merger == null) {
      return;
    }
    int older = nodes.arena.follow(node, KeyNodes.VERSIONS);
    versions.read(version, operand);
    versions.read(older, previous);
    if (operand.valueSize() != Long.BYTES) {
      return;
    }
    if (previous.kind.isInline()
        && previous.valueSize() == Long.BYTES
        && previous.expiry() == operand.expiry()
        && ranges.newest() < previous.sequence) {
      versions.becomeTotal(version, merger.applyAsLong(numberOf(previous), numberOf(operand)));
    } else if ((operand.sequence * KeyHash.GOLDEN) >>> (Long.SIZE - SAMPLE_BITS) == 0
        && isHot(older)) {
      nodes.readKey(node, operand);
      byte[] value = source.valueAt(order.userKey(operand), operand.sequence - 1, operand.expiry());
      if (value != null && value.length == Long.BYTES) {
        versions.becomeTotal(
            version, merger.applyAsLong(MergeOperator.decode(value), numberOf(operand)));
      }
    }
  }

  private boolean isHot(int newest) {
    int count = 0;
    for (int version = newest;
        count < HOT && version != 0 && versions.kind(version).isOperand();
        version = versions.older(version)) {
      count++;
    }
    return count == HOT;
  }

  private static long numberOf(Entry entry) {
    return Long.reverseBytes(entry.values.getLong(entry.valueOffset)) ^ Long.MIN_VALUE;
  }
}
