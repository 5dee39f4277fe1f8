package dev.tegula.zoned.volume;

import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.spi.Placement;
import dev.tegula.spi.WritableFile;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a file's bytes into whole blocks for its subclass to write.
 *
 * <p>One thread appends while another may sync. They share the set of unsynced plots, which is its
 * own monitor. After any failure the file takes nothing more, since part of a write may be there.
 */
abstract sealed class Appender implements WritableFile permits BulkAppender, FrameAppender {
  final Volume volume;
  final Inode file;
  final Placement lane;
  final Tail tail;
  private final int header;
  private final Set<Plot> unsynced = new LinkedHashSet<>();
  private long padding;
  private volatile @Nullable Throwable failure;

  Appender(Volume volume, Inode file, Placement placement, int header) {
    this.volume = volume;
    this.file = file;
    this.lane = volume.lane(placement);
    this.header = header;
    this.tail = file.newTail(header, volume.device.blockSize());
    volume.ledger.setOpen(file, true);
  }

  @Override
  public final void append(byte[] bytes, int offset, int length) {
    requireSound();
    int done = 0;
    while (done < length) {
      synchronized (file) {
        done += tail.put(bytes, offset + done, length - done);
      }
      if (tail.isFull()) {
        guarded(this::drain);
      }
    }
  }

  @Override
  public final void flush() {
    requireSound();
    while (tail.size() > 0) {
      guarded(this::drain);
    }
  }

  /** Writes some of the tail. */
  abstract void drain();

  /** Returns how much of the tail fits in a plot. */
  final int fitting(Plot plot) {
    return (int) Math.min(tail.size(), plot.room() - header);
  }

  /** Writes the header and as much of the tail as fits in a leased plot. */
  final void writeTo(Plot plot) {
    int length = fitting(plot);
    int blocks = (int) Math.min(tail.pad(), plot.room());
    long offset = plot.append(volume.device, tail.array(), blocks);
    volume.ledger.extend(file, new Extent(file.stored(), plot, offset + header, length));
    synchronized (unsynced) {
      unsynced.add(plot);
    }
    padding += blocks - length;
    volume.padding.add(blocks - length);
  }

  /** Syncs the plots that have been written since they last were. */
  final void syncPlots() {
    List<Plot> due;
    synchronized (unsynced) {
      due = List.copyOf(unsynced);
      unsynced.clear();
    }
    for (Plot plot : due) {
      try {
        volume.device.sync(plot.zone);
      } catch (RuntimeException | Error e) {
        volume.plots.stopWriting(plot);
        throw e;
      }
    }
  }

  final void guarded(Runnable action) {
    requireSound();
    try {
      action.run();
    } catch (RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }

  private void requireSound() {
    Throwable cause = failure;
    if (cause != null) {
      String message = "Could not write " + file.name + ": " + cause.getMessage();
      throw cause instanceof StoreFullException
          ? new StoreFullException(message, cause)
          : new StoreException(message, cause);
    }
  }

  @Override
  public final long padding() {
    return padding;
  }

  @Override
  public void close() {
    file.dropTailIfEmpty();
    volume.ledger.setOpen(file, false);
  }
}
