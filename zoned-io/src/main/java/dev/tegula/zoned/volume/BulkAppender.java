package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table or values. It keeps its zone to itself until it closes, so the file is in one
 * piece if it fits, and the journal hears of the file only when it has been synced.
 */
final class BulkAppender extends Appender {
  private @Nullable Plot plot;
  private boolean sound = true;

  BulkAppender(Volume volume, Inode file, Placement placement) {
    super(volume, file, placement, 0);
  }

  private Plot plot() {
    if (plot != null && plot.room() == 0) {
      release();
    }
    if (plot == null) {
      plot = volume.allocator.lease(lane);
    }
    return plot;
  }

  @Override
  public long room() {
    return Math.max(0, plot().room() - tail.size());
  }

  @Override
  void drain() {
    Plot target = plot();
    sound = false;
    writeTo(target);
    sound = true;
  }

  @Override
  public void sync() {
    guarded(this::syncPlots);
    volume.ledger.place(file);
  }

  private void release() {
    if (plot != null) {
      volume.plots.releaseAfterTable(plot, sound);
      plot = null;
    }
  }

  @Override
  public void close() {
    release();
    super.close();
  }
}
