package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import org.jspecify.annotations.Nullable;

/**
 * Writes a log or a manifest, one {@link Frame} at each flush. The journal is told once for each
 * zone that the file enters, so a flush is one write and a sync is one more command.
 */
final class FrameAppender extends Appender {
  private @Nullable Plot last;

  FrameAppender(Volume volume, Inode file, Placement placement) {
    super(volume, file, placement, Frame.HEADER);
  }

  @Override
  void drain() {
    Plot plot = volume.allocator.lease(lane);
    boolean sound = true;
    try {
      if (plot != last) {
        volume.ledger.trail(file, new Entry.Start(plot.zone, plot.written));
        volume.journal.commit();
        last = plot;
      }
      Frame.writeHeader(
          tail.array(), file.salt, plot.zone, plot.written, file.stored(), fitting(plot));
      sound = false;
      writeTo(plot);
      sound = true;
    } finally {
      volume.plots.release(plot, sound);
    }
  }

  @Override
  public void sync() {
    guarded(this::syncPlots);
    if (last == null) {
      volume.ledger.place(file); // It is empty, but exists.
    }
  }

  /** A file that lives on should not be scanned at each open, nor keep its zones from cleaning. */
  @Override
  public void close() {
    if (last != null && file.isCompact()) {
      volume.ledger.place(file);
    }
    super.close();
  }
}
