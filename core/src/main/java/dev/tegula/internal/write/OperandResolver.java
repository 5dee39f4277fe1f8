package dev.tegula.internal.write;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.PendingWrites;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.version.KeyspaceDefinition;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Checks the merge operands of a batch, and gives each the expiry of the value that it lands on.
 * Reads and compactions then need no clock to tell which operands belong together.
 *
 * <p>It reads a key only if its keyspace has entries that expire. The answer holds only under the
 * commit lock.
 */
public record OperandResolver(Keyspaces keyspaces, InstantSource clock) {
  /** Returns the batch itself if none of its operands can inherit an expiry, or else a copy. */
  Batch resolve(Batch batch) {
    Checker checker = new Checker();
    batch.forEach(checker);
    if (!checker.anyExpiry) {
      return batch;
    }
    Copier copier = new Copier(batch.count() > 1);
    batch.forEach(copier);
    return copier.resolved;
  }

  private LsmTree treeOf(int id) {
    LsmTree tree =
        id == KeyspaceDefinition.DEFAULT_ID ? keyspaces.defaultTree() : keyspaces.withId(id);
    if (tree == null) {
      throw ClosedErrors.writtenKeyspace();
    }
    return tree;
  }

  private final class Checker implements Batch.Visitor {
    private int keyspace;
    private boolean anyExpiry;

    @Override
    public void keyspace(int id) {
      keyspace = id;
    }

    @Override
    public void visit(EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
      anyExpiry |= kind.suffix() > 0;
      if (kind.isOperand()) {
        ReadStates reads = treeOf(keyspace).readStates;
        reads.merger().checkOperand(valueLength - kind.suffix());
        anyExpiry |= reads.mayExpire();
      }
    }
  }

  private final class Copier implements Batch.Visitor {
    private final Batch resolved = new Batch();
    private final Map<Integer, PendingWrites> earlier = new HashMap<>();
    private final long now = clock.millis();
    private final boolean hasSeveral;
    private int keyspace;

    Copier(boolean hasSeveral) {
      this.hasSeveral = hasSeveral;
    }

    @Override
    public void keyspace(int id) {
      keyspace = id;
      resolved.use(id);
    }

    @Override
    public void visit(EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
      LsmTree tree = treeOf(keyspace);
      int valueEnd = keyAt + keyLength + valueLength - kind.suffix();
      byte[] key = Arrays.copyOfRange(bytes, keyAt, keyAt + keyLength);
      byte[] value =
          kind.isInline() ? new byte[0] : Arrays.copyOfRange(bytes, keyAt + keyLength, valueEnd);
      long expiry = kind.suffix() == 0 ? EntryKind.NEVER : Bytes.getLong(bytes, valueEnd);
      if (kind.isOperand() && (expiry < 0 || expiry == EntryKind.NEVER)) {
        expiry =
            tree.reads
                .latestExpiry(key, earlier.get(keyspace), now)
                .orElse(expiry < 0 ? Batch.expiryAfter(now, -expiry) : expiry);
        resolved.addOperand(key, value, expiry);
      } else {
        resolved.copy(kind, bytes, keyAt, keyLength, valueLength);
      }
      if (hasSeveral && tree.readStates.merger().exists()) {
        earlier
            .computeIfAbsent(keyspace, id -> new PendingWrites(tree.order()))
            .add(kind.isOperand() ? EntryKind.of(true, expiry) : kind, key, value, expiry);
      }
    }
  }
}
