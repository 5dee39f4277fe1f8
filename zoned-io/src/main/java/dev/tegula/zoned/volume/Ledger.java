package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * The files by name, what each has of which zone, and the names that the journal has yet to hear
 * of. The monitor of {@link Plots} guards it.
 */
final class Ledger {
  /** An extent, and the file that has it. */
  record Share(Inode file, Placement lane, Extent extent) {
    Share with(Extent part) {
      return new Share(file, lane, part);
    }
  }

  private final Plots plots;
  private final UnaryOperator<Placement> lanes;
  private final Map<String, Inode> files = new TreeMap<>();
  private final Set<String> changed = new TreeSet<>();
  private long weight;

  Ledger(Plots plots, UnaryOperator<Placement> lanes) {
    this.plots = plots;
    this.lanes = lanes;
  }

  List<String> names() {
    synchronized (plots) {
      return List.copyOf(files.keySet());
    }
  }

  Optional<Inode> find(String name) {
    synchronized (plots) {
      return Optional.ofNullable(files.get(name));
    }
  }

  /** Gives a file its name, in place of any other. */
  void link(Inode file) {
    synchronized (plots) {
      unlink(file.name);
      files.put(file.name, file);
      touch(file);
    }
  }

  void rename(Inode file, String to) {
    synchronized (plots) {
      files.remove(file.name);
      touch(file);
      file.name = to;
      link(file);
    }
  }

  void unlink(String name) {
    synchronized (plots) {
      Inode file = files.remove(name);
      if (file != null) {
        touch(file);
        file.deleted = true;
        reweigh(file);
        disown(file);
      }
    }
  }

  private void disown(Inode file) {
    for (Extent extent : file.extents()) {
      plots.addLive(extent.plot(), -extent.footprint());
      extent.plot().files.remove(file);
    }
  }

  void truncate(Inode file, long size) {
    synchronized (plots) {
      if (size < file.stored() && !file.deleted) {
        disown(file);
        file.truncate(size);
        file.extents().forEach(extent -> own(file, extent));
        file.listed = Math.min(file.listed, size);
        touch(file);
      }
    }
  }

  private void touch(Inode file) {
    if (file.listing != Inode.Listing.NONE && !file.deleted) {
      changed.add(file.name);
    }
    reweigh(file);
  }

  private void reweigh(Inode file) {
    weight -= file.weight;
    file.weight = file.weigh();
    weight += file.weight;
  }

  /** Returns about how large a record of every file would be. */
  long weight() {
    synchronized (plots) {
      return weight;
    }
  }

  void extend(Inode file, Extent extent) {
    synchronized (plots) {
      file.add(extent);
      if (!file.deleted) {
        own(file, extent);
      }
    }
  }

  private void own(Inode file, Extent extent) {
    plots.addLive(extent.plot(), extent.footprint());
    extent.plot().files.add(file);
  }

  /** Notes where a stream goes on, which the journal must know before its frames can be found. */
  void trail(Inode file, Entry.Start start) {
    synchronized (plots) {
      file.trail.add(start);
      file.listing = Inode.Listing.TRAIL;
      touch(file);
    }
  }

  /** Has the journal list a file's extents. */
  void place(Inode file) {
    synchronized (plots) {
      file.listing = Inode.Listing.EXTENTS;
      file.listed = file.stored();
      file.trail.clear();
      touch(file);
    }
  }

  /** Notes that a file has a writer, or no longer. Cleaning leaves it alone meanwhile. */
  void setOpen(Inode file, boolean open) {
    synchronized (plots) {
      file.open = open;
    }
  }

  /** Returns what is live in a plot, lane by lane. */
  List<Share> sharesOf(Plot plot) {
    synchronized (plots) {
      return plot.files.stream()
          .flatMap(
              file ->
                  file.extents().stream()
                      .filter(extent -> extent.plot() == plot)
                      .map(
                          extent ->
                              new Share(
                                  file,
                                  lanes.apply(Lanes.kind(Lanes.atRest(file.placement))),
                                  extent)))
          .sorted(
              Comparator.<Share>comparingInt(share -> Lanes.rank(share.lane))
                  .thenComparingLong(share -> share.extent.offset()))
          .toList();
    }
  }

  /** Puts a synced copy in place of a share, as far as its file still has it. */
  void relocate(Share share, Extent copy) {
    synchronized (plots) {
      Inode file = share.file;
      Plot from = share.extent.plot();
      Extent now = file.find(copy.position());
      if (!file.deleted && now != null && now.plot() == from && now.position() == copy.position()) {
        Extent kept = copy.first(now.length());
        file.replace(kept);
        own(file, kept);
        plots.addLive(from, -now.first(kept.length()).footprint());
        if (!file.isIn(from)) {
          from.files.remove(file);
        }
        touch(file);
      }
    }
  }

  void relabel(Inode file, UnaryOperator<Placement> change) {
    synchronized (plots) {
      Placement placement = change.apply(file.placement);
      if (!file.placement.equals(placement)) {
        file.placement = placement;
        touch(file);
        file.extents().forEach(extent -> settleLane(extent.plot()));
      }
    }
  }

  /** Gives a plot the lane of its files, if they agree. */
  void settleLane(Plot plot) {
    synchronized (plots) {
      List<Placement> kinds =
          plot.files.stream().map(file -> lanes.apply(file.placement)).distinct().toList();
      plot.lane = kinds.size() == 1 ? kinds.get(0) : plot.lane;
    }
  }

  /** Returns an entry for each name that has changed since the last call of this or the next. */
  List<Entry> takeChanges() {
    synchronized (plots) {
      List<Entry> entries = changed.stream().map(this::entry).toList();
      changed.clear();
      return entries;
    }
  }

  /** Returns an entry for each file that a crash should leave. */
  List<Entry> takeAll() {
    synchronized (plots) {
      changed.clear();
      return files.keySet().stream()
          .map(this::entry)
          .filter(entry -> !(entry instanceof Entry.Gone))
          .toList();
    }
  }

  private Entry entry(String name) {
    Inode file = files.get(name);
    if (file == null || file.listing == Inode.Listing.NONE) {
      return new Entry.Gone(name);
    }
    if (file.listing == Inode.Listing.TRAIL) {
      return new Entry.Trailed(name, file.placement, file.salt, List.copyOf(file.trail));
    }
    return new Entry.Placed(
        name,
        file.placement,
        file.extents().stream()
            .filter(each -> each.position() < file.listed)
            .map(
                each ->
                    new Entry.Piece(
                        each.position(),
                        each.plot().zone,
                        each.offset(),
                        Math.min(each.length(), file.listed - each.position())))
            .toList());
  }
}
