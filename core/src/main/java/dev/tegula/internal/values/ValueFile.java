package dev.tegula.internal.values;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.ValueSource;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.manifest.ValueRun;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ValueRun} and its file, which is opened when first needed.
 *
 * <p>Any thread may read, while a pinned view keeps the file from being closed. The monitor guards
 * opening and closing.
 */
public final class ValueFile implements ValueSource, AutoCloseable {
  /** Receives the keys of a file. */
  public interface KeyVisitor {
    void visit(long sequence, byte[] key);
  }

  private final ValueRun run;
  private final Origin origin;
  private final Paging paging;
  private final Supplier<Layout> opener;
  private volatile @Nullable Layout layout;

  ValueFile(ValueRun run, Origin origin, Supplier<Layout> opener, Paging paging) {
    this.paging = paging;
    this.run = run;
    this.origin = origin;
    this.opener = opener;
  }

  public ValueRun run() {
    return run;
  }

  @Override
  public byte[] read(byte[] key, Address address) {
    Layout open = layout();
    Content content = open.content();
    try {
      long began = paging.begin();
      long position = open.locate(address);
      byte[] value =
          content.mapping() == null || paging.isCold()
              ? Fetch.from(content.file(), origin, position, run.bytes(), key, address)
              : Fetch.from(content::read, origin, position, run.bytes(), key, address);
      paging.end(began, value.length);
      return value;
    } catch (RuntimeException | InternalError e) {
      content.requireIntact();
      throw e;
    }
  }

  @Override
  public void warm(int keyLength, Address address, byte[] scratch) {
    Layout open = layout();
    long position = open.locate(address);
    open.content().requireIntact();
    Fetch.warm(open.content().file(), Math.max(position, 0), keyLength, address, scratch);
  }

  /** Visits the key of each value, and perhaps of other writes, in the order of their numbers. */
  public void forEachKey(KeyVisitor visitor) {
    layout().forEachKey(visitor);
  }

  Layout layout() {
    Layout open = layout;
    return open == null ? open() : open;
  }

  private synchronized Layout open() {
    Layout open = layout;
    if (open == null) {
      open = opener.get();
      layout = open;
    }
    return open;
  }

  @Override
  public synchronized void close() {
    Layout open = layout;
    layout = null;
    if (open != null) {
      open.close();
    }
  }
}
