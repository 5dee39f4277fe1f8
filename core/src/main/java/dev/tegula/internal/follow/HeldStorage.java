package dev.tegula.internal.follow;

import com.google.common.collect.Sets;
import dev.tegula.StoreException;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Storage as a follower's engine sees it. A file that is <em>held</em> is kept open, so it stays
 * readable when the writer deletes it. The engine deletes a file once no reader needs it, and here
 * that only ends the hold.
 *
 * <p>Thread-safe. The monitor guards the maps and the counts of handles.
 */
public final class HeldStorage implements Storage {
  /** The storage itself, for files that need not be held. */
  final Storage direct;

  /** The latest opening of each file that has a handle. */
  private final Map<String, Shared> open = new HashMap<>();

  private final Map<String, Handle> held = new HashMap<>();
  private Set<String> needed = Set.of();

  /** Takes ownership of storage whose open files survive their deletion. */
  public HeldStorage(Storage direct) {
    this.direct = direct;
  }

  /**
   * Holds a file open, reopening it if the held copy is shorter than {@code size}. Returns whether
   * it was not held before.
   */
  synchronized boolean hold(String name, long size) {
    Handle before = held.get(name);
    if (before == null || before.size() < size) {
      held.put(name, reopen(name));
      if (before != null) {
        before.close();
      }
    }
    return before == null;
  }

  /**
   * Opens a file as it is now. Until the handle is closed, {@link #open} finds that even if it has
   * been deleted.
   */
  synchronized Handle reopen(String name) {
    Shared latest = new Shared(name, direct.open(name));
    open.put(name, latest);
    return new Handle(latest);
  }

  /**
   * Names the files of the current version. One of them may be the same as an obsolete one, if an
   * edit has been undone.
   */
  synchronized void setNeeded(Set<String> names) {
    needed = names;
  }

  @Override
  public synchronized ReadableFile open(String name) {
    Handle kept = held.get(name);
    Shared shared = kept != null ? kept.shared : open.get(name);
    return shared == null ? direct.open(name) : new Handle(shared);
  }

  @Override
  public synchronized void delete(String name) {
    Handle handle = needed.contains(name) ? null : held.remove(name);
    if (handle != null) {
      handle.close();
    }
  }

  @Override
  public synchronized List<String> list() {
    return List.copyOf(Sets.union(held.keySet(), open.keySet()));
  }

  @Override
  public boolean link(String name, Storage into) {
    return direct.link(name, into);
  }

  @Override
  public String location() {
    return direct.location();
  }

  @Override
  public void lock() {}

  @Override
  public WritableFile create(String name, Placement placement) {
    throw readOnly();
  }

  @Override
  public WritableFile reopen(String name, Placement placement) {
    throw readOnly();
  }

  @Override
  public void truncate(String name, long size) {
    throw readOnly();
  }

  @Override
  public void rename(String from, String to) {
    throw readOnly();
  }

  @Override
  public void syncNames() {
    throw readOnly();
  }

  private StoreException readOnly() {
    return new StoreException("A follower cannot change the store in " + location() + ".");
  }

  @Override
  public synchronized void close() {
    List<Runnable> steps = new ArrayList<>();
    held.values().forEach(handle -> steps.add(handle::close));
    held.clear();
    steps.add(direct::close);
    Cleanup.runAll(steps);
  }

  private static final class Shared {
    final String name;
    final ReadableFile file;
    int handles;

    Shared(String name, ReadableFile file) {
      this.name = name;
      this.file = file;
    }
  }

  /** One user of a shared file. The last to be closed closes that. */
  final class Handle implements ReadableFile {
    private final Shared shared;

    private Handle(Shared shared) {
      this.shared = shared;
      shared.handles++;
    }

    @Override
    public long size() {
      return shared.file.size();
    }

    @Override
    public void read(long position, byte[] into, int offset, int length) {
      shared.file.read(position, into, offset, length);
    }

    @Override
    public Optional<Mapping> map(long position, int length) {
      return shared.file.map(position, length);
    }

    @Override
    public void close() {
      synchronized (HeldStorage.this) {
        if (--shared.handles == 0) {
          open.remove(shared.name, shared);
          shared.file.close();
        }
      }
    }
  }
}
