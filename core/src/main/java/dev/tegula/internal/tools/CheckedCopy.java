package dev.tegula.internal.tools;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Env;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Callbacks;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ScanCursor;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Fills a new store with entries from elsewhere, and then reads them all back from its tables. The
 * store refuses to open until that check has passed.
 */
public final class CheckedCopy implements AutoCloseable {
  /** A count and a sum of 128-bit hashes, so that the order of the entries does not matter. */
  private record Digest(long entries, long low, long high) {
    static final Digest EMPTY = new Digest(0, 0, 0);

    Digest with(byte[] key, byte[] value, long expiry) {
      ByteBuffer hash =
          ByteBuffer.wrap(
              Hashing.murmur3_128()
                  .newHasher()
                  .putInt(key.length)
                  .putBytes(key)
                  .putBytes(value)
                  .putLong(expiry)
                  .hash()
                  .asBytes());
      return new Digest(entries + 1, low + hash.getLong(), high + hash.getLong());
    }
  }

  /** The store's clock stands still, so that nothing expires between the copy and the check. */
  private final Instant now = Instant.now();

  private final StoreCopier copier;
  private final Engine engine;
  private final Map<LsmTree, Digest> written = new LinkedHashMap<>();
  private LsmTree current;

  /** Creates the store, given options in their canonical form. */
  public CheckedCopy(Path path, Map<String, String> options) {
    engine =
        Engine.open(
            path,
            options,
            Env.real(InstantSource.fixed(now), null, null, Callbacks.NONE),
            StoreLocation.Purpose.FILL);
    copier = new StoreCopier(engine);
    current = copier.defaultKeyspace();
  }

  /** Creates a keyspace for the entries that follow. The empty name is the default one's. */
  public void begin(String keyspace) {
    current = keyspace.isEmpty() ? copier.defaultKeyspace() : engine.keyspace(keyspace, Map.of());
    written.put(current, Digest.EMPTY);
  }

  /** Adds an entry whose key is new. Returns false, and adds nothing, if it has expired. */
  public boolean put(byte[] key, byte[] value, @Nullable Instant expiry) {
    if (key.length > Batch.MAX_KEY || value.length > Batch.MAX_VALUE) {
      throw new StoreException(
          "An entry has a key of %s bytes and a value of %s. The limits are 64 KiB and 256 MiB."
              .formatted(key.length, value.length));
    }
    if (expiry != null && expiry.toEpochMilli() <= now.toEpochMilli()) {
      return false;
    }
    long millis = expiry == null ? EntryKind.NEVER : expiry.toEpochMilli();
    copier.put(current, key, value, millis);
    written.put(current, requireNonNull(written.get(current)).with(key, value, millis));
    return true;
  }

  /** Checks every entry, running {@code progress} after each, and then lets the store be opened. */
  public void checkAndFinish(Runnable progress) {
    copier.flush();
    written.forEach(
        (tree, expected) -> {
          Digest found = Digest.EMPTY;
          ScanCursor scan = tree.reads.scanUnordered(null);
          try {
            for (; scan.next(); progress.run()) {
              found = found.with(scan.key(), scan.value(), scan.expiry());
            }
          } finally {
            scan.close();
          }
          if (!found.equals(expected)) {
            throw new CorruptionException(
                "The %s entries of keyspace '%s' differ from the %s that were written to it."
                    .formatted(found.entries, tree.name, expected.entries));
          }
        });
    copier.finish();
  }

  @Override
  public void close() {
    copier.close();
  }
}
