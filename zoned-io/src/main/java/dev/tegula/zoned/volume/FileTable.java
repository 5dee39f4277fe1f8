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
 * The volume's directory. It maps names to inodes, accounts for each zone's live extents, and
 * tracks the names whose changes are not yet in the journal. The monitor of {@link ZoneManager}
 * guards it.
 */
final class FileTable {
  /** An extent, the file that owns it, and the lifetime class of the zone to copy it to. */
  record FileExtent(Inode file, Placement lifetime, Extent extent) {
    FileExtent with(Extent part) {
      return new FileExtent(file, lifetime, part);
    }
  }

  private final ZoneManager zones;
  private final UnaryOperator<Placement> lifetimeOf;
  private final Map<String, Inode> files = new TreeMap<>();
  private final Set<String> changed = new TreeSet<>();
  private long journalBytes;

  FileTable(ZoneManager zones, UnaryOperator<Placement> lifetimeOf) {
    this.zones = zones;
    this.lifetimeOf = lifetimeOf;
  }

  List<String> names() {
    synchronized (zones) {
      return List.copyOf(files.keySet());
    }
  }

  Optional<Inode> find(String name) {
    synchronized (zones) {
      return Optional.ofNullable(files.get(name));
    }
  }

  /** Adds a file under its name, replacing any file of that name. */
  void link(Inode file) {
    synchronized (zones) {
      unlink(file.name);
      files.put(file.name, file);
      touch(file);
    }
  }

  void rename(Inode file, String to) {
    synchronized (zones) {
      files.remove(file.name);
      touch(file);
      file.name = to;
      link(file);
    }
  }

  void unlink(String name) {
    synchronized (zones) {
      Inode file = files.remove(name);
      if (file != null) {
        touch(file);
        file.deleted = true;
        updateJournalBytes(file);
        removeExtents(file);
      }
    }
  }

  private void removeExtents(Inode file) {
    for (Extent extent : file.extents()) {
      zones.addLive(extent.zone(), -extent.footprint());
      extent.zone().files.remove(file);
    }
  }

  void truncate(Inode file, long size) {
    synchronized (zones) {
      if (size < file.stored() && !file.deleted) {
        removeExtents(file);
        file.truncate(size);
        file.extents().forEach(extent -> addExtent(file, extent));
        file.listed = Math.min(file.listed, size);
        touch(file);
      }
    }
  }

  private void touch(Inode file) {
    if (file.listing != Inode.Listing.NONE && !file.deleted) {
      changed.add(file.name);
    }
    updateJournalBytes(file);
  }

  private void updateJournalBytes(Inode file) {
    journalBytes -= file.journalBytes;
    file.journalBytes = file.estimateJournalBytes();
    journalBytes += file.journalBytes;
  }

  /** Returns the estimated size of a journal snapshot. */
  long journalBytes() {
    synchronized (zones) {
      return journalBytes;
    }
  }

  void extend(Inode file, Extent extent) {
    synchronized (zones) {
      file.add(extent);
      if (!file.deleted) {
        addExtent(file, extent);
      }
    }
  }

  private void addExtent(Inode file, Extent extent) {
    zones.addLive(extent.zone(), extent.footprint());
    extent.zone().files.add(file);
  }

  /**
   * Records where a framed file continues in another zone. Recovery can find those frames only once
   * the journal has this.
   */
  void addFrameStart(Inode file, JournalEntry.FrameStart start) {
    synchronized (zones) {
      file.frameStarts.add(start);
      file.listing = Inode.Listing.FRAME_STARTS;
      touch(file);
    }
  }

  /** Makes the next journal commit list the file's current extents. */
  void listExtents(Inode file) {
    synchronized (zones) {
      file.listing = Inode.Listing.EXTENTS;
      file.listed = file.stored();
      file.frameStarts.clear();
      touch(file);
    }
  }

  /** Records whether a file is open for writing. The cleaner does not move an open file. */
  void setOpen(Inode file, boolean open) {
    synchronized (zones) {
      file.open = open;
    }
  }

  /** Returns the live extents of a zone, sorted by lifetime class and then by offset. */
  List<FileExtent> liveExtentsOf(DataZone zone) {
    synchronized (zones) {
      return zone.files.stream()
          .flatMap(
              file ->
                  file.extents().stream()
                      .filter(extent -> extent.zone() == zone)
                      .map(
                          extent ->
                              new FileExtent(
                                  file,
                                  lifetimeOf.apply(
                                      Placements.kind(Placements.whenClosed(file.placement))),
                                  extent)))
          .sorted(
              Comparator.<FileExtent>comparingInt(live -> Placements.rank(live.lifetime))
                  .thenComparingLong(live -> live.extent.offset()))
          .toList();
    }
  }

  /**
   * Replaces an extent with its synced copy. If the file was deleted or truncated meanwhile, only
   * the part that it still has is replaced.
   */
  void relocate(FileExtent live, Extent copy) {
    synchronized (zones) {
      Inode file = live.file;
      DataZone from = live.extent.zone();
      Extent now = file.find(copy.position());
      if (!file.deleted && now != null && now.zone() == from && now.position() == copy.position()) {
        Extent kept = copy.first(now.length());
        file.replace(kept);
        addExtent(file, kept);
        zones.addLive(from, -now.first(kept.length()).footprint());
        if (!file.isIn(from)) {
          from.files.remove(file);
        }
        touch(file);
      }
    }
  }

  void relabel(Inode file, UnaryOperator<Placement> change) {
    synchronized (zones) {
      Placement placement = change.apply(file.placement);
      if (!file.placement.equals(placement)) {
        file.placement = placement;
        touch(file);
        file.extents().forEach(extent -> updateLifetime(extent.zone()));
      }
    }
  }

  /** Sets a zone's lifetime class to that of its files, if they all have the same one. */
  void updateLifetime(DataZone zone) {
    synchronized (zones) {
      List<Placement> kinds =
          zone.files.stream().map(file -> lifetimeOf.apply(file.placement)).distinct().toList();
      zone.lifetime = kinds.size() == 1 ? kinds.get(0) : zone.lifetime;
    }
  }

  /**
   * Returns an entry for each name that has changed since the last call of this method or {@link
   * #takeAll}.
   */
  List<JournalEntry> takeChanges() {
    synchronized (zones) {
      List<JournalEntry> entries = changed.stream().map(this::entry).toList();
      changed.clear();
      return entries;
    }
  }

  /** Returns a snapshot: an entry for each file that should survive a crash. */
  List<JournalEntry> takeAll() {
    synchronized (zones) {
      changed.clear();
      return files.keySet().stream()
          .map(this::entry)
          .filter(entry -> !(entry instanceof JournalEntry.Deleted))
          .toList();
    }
  }

  private JournalEntry entry(String name) {
    Inode file = files.get(name);
    if (file == null || file.listing == Inode.Listing.NONE) {
      return new JournalEntry.Deleted(name);
    }
    if (file.listing == Inode.Listing.FRAME_STARTS) {
      return new JournalEntry.ByFrames(
          name, file.placement, file.salt, List.copyOf(file.frameStarts));
    }
    return new JournalEntry.ByExtents(
        name,
        file.placement,
        file.extents().stream()
            .filter(each -> each.position() < file.listed)
            .map(
                each ->
                    new JournalEntry.StoredExtent(
                        each.position(),
                        each.zone().index,
                        each.offset(),
                        Math.min(each.length(), file.listed - each.position())))
            .toList());
  }
}
