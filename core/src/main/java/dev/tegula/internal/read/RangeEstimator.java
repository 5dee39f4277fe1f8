package dev.tegula.internal.read;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the live entries of a key range from a sample of fixed size. Each sampled entry is
 * looked up, so that versions which have been overwritten, deleted or expired do not count.
 */
public final class RangeEstimator {
  /** How many blocks are read in all, and how many hash buckets of each memtable. */
  private static final int BLOCKS = 128;

  private static final int BUCKETS = 2048;

  /** The number of keys, and the bytes of those keys and their values. */
  public record Size(long keys, long bytes) {}

  /** A table, and about what share of it is in the range. */
  private record Slice(Table table, double share) {
    double keys() {
      return share * table.run().keys();
    }

    double bytes() {
      return share * table.run().bytes();
    }
  }

  /** The parts of a table from {@code first} up to {@code end}. */
  private record Parts(int first, int end) {
    int count() {
      return end - first;
    }
  }

  private final ReadState state;
  private final byte[] from;
  private final byte @Nullable [] to;
  private final long visible;
  private final long now;
  private final GetContext lookup = new GetContext();

  /** Seeded, so that the same tree always gives the same estimate. */
  private final SplittableRandom random = new SplittableRandom(1);

  private double keys;
  private double bytes;

  RangeEstimator(ReadState state, byte[] from, byte @Nullable [] to, long visible, long now) {
    this.state = state;
    this.from = from;
    this.to = to;
    this.visible = visible;
    this.now = now;
  }

  Size estimate() {
    for (Memtable memtable : state.memtables()) {
      memtable.sample(
          BUCKETS,
          (entry, weight) -> {
            long size = liveSize(entry);
            keys += size < 0 ? 0 : weight;
            bytes += (double) Math.max(0, size) * weight;
          });
    }

    // Half of the blocks are shared out by keys and half by bytes, so both totals are well sampled.
    List<Slice> slices =
        state.version().tables().list().stream().flatMap(table -> slice(table).stream()).toList();
    double allKeys = slices.stream().mapToDouble(Slice::keys).sum();
    double allBytes = slices.stream().mapToDouble(Slice::bytes).sum();
    double credit = 0.5;
    for (Slice slice : slices) {
      double due = BLOCKS * (slice.keys() / allKeys + slice.bytes() / allBytes) / 2;
      credit += due;
      int blocks = (int) credit;
      credit -= blocks;
      if (blocks > 0) {
        slice.table.read(reader -> sample(slice.table.run(), reader, blocks, Math.max(1, 1 / due)));
      }
    }
    return new Size(Math.round(keys), Math.round(bytes));
  }

  private boolean endsBefore(Key key) {
    return to != null && !key.isBefore(Key.of(to));
  }

  private Optional<Slice> slice(Table table) {
    Span span = table.run().span();
    if (state.order.isHashed()
        || (!span.first().isBefore(Key.of(from)) && !endsBefore(span.last()))) {
      return Optional.of(new Slice(table, 1));
    }
    if (span.last().isBefore(Key.of(from)) || endsBefore(span.first())) {
      return Optional.empty();
    }
    return Optional.of(
        new Slice(
            table,
            table.read(reader -> (double) partsOf(table.run(), reader).count() / reader.parts())));
  }

  private Parts partsOf(Run run, TableReader reader) {
    if (state.order.isHashed()) {
      return new Parts(0, reader.parts());
    }
    int first = run.span().first().isBefore(Key.of(from)) ? reader.partOf(from) : 0;
    return new Parts(
        first,
        endsBefore(run.span().last()) ? reader.partOf(requireNonNull(to)) + 1 : reader.parts());
  }

  /**
   * Samples up to {@code most} parts of a table, which represents {@code tables} similar tables.
   * Returns how many parts it read.
   */
  private int sample(Run run, TableReader reader, int most, double tables) {
    Parts parts = partsOf(run, reader);
    int count = Math.min(most, parts.count());
    LongSummaryStatistics live = new LongSummaryStatistics();
    long stored = 0;
    for (long i = 0; i < count; i++) {
      int part =
          parts.first
              + (int) random.nextLong(i * parts.count() / count, (i + 1) * parts.count() / count);
      stored += reader.bytesOf(part, part + 1);
      reader.forEachIn(
          part, entry -> LongStream.of(liveSize(entry)).filter(size -> size >= 0).forEach(live));
    }
    keys += tables * live.getCount() * parts.count() / count;
    // Scaling by bytes allows for a few large values that the sample has missed.
    bytes += tables * live.getSum() * reader.bytesOf(parts.first, parts.end) / stored;
    return count;
  }

  /** Returns the size of an entry's key and value, or -1 unless it is live and in the range. */
  private long liveSize(Entry entry) {
    byte[] key = state.order.userKey(entry);
    boolean inRange =
        Arrays.compareUnsigned(from, key) <= 0
            && (to == null || Arrays.compareUnsigned(key, to) < 0);
    if (!inRange || entry.kind == EntryKind.DELETE || entry.expiry() <= now) {
      return -1;
    }
    lookup.start(state.order, key, visible).newestOnly = true;
    state.find(lookup);
    long value = entry.kind.isBlob() ? entry.handle().length() : entry.valueSize();
    return lookup.found.sequence == entry.sequence ? key.length + value : -1;
  }
}
