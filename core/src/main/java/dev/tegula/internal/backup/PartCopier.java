package dev.tegula.internal.backup;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.tegula.internal.io.Chunks;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.tools.LiveFiles;
import dev.tegula.internal.version.StoreFile;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/** Gives a backup directory those parts of a store's files that it lacks. One thread at a time. */
final class PartCopier {
  private final Storage directory;
  private final LiveFiles live;
  private final Transfer transfer;
  private final String storeId;

  /**
   * The parts that earlier backups list, by source. Any other part may have been cut short by a
   * crash.
   */
  private final SetMultimap<String, Part> known = HashMultimap.create();

  private long copiedBytes;

  PartCopier(Storage directory, LiveFiles live, Transfer transfer) {
    this.directory = directory;
    this.live = live;
    this.transfer = transfer;
    this.storeId = HexFormat.of().toHexDigits(live.stateOfCopy().storeId());
  }

  void learnFrom(BackupManifest earlier) {
    earlier.parts().forEach(part -> known.put(part.source(), part));
  }

  long copiedBytes() {
    return copiedBytes;
  }

  /** Returns the parts of every file, by its name. All are synced. */
  SortedMap<String, List<Part>> copyAll() {
    transfer.begin(live.files().stream().mapToLong(live::lengthOf).sum());
    SortedMap<String, List<Part>> files = new TreeMap<>();
    live.files().forEach(file -> files.put(file.name(), copy(file, live.lengthOf(file))));
    return files;
  }

  private List<Part> copy(StoreFile file, long length) {
    String source = sourceOf(file, length);
    List<Part> parts = new ArrayList<>();
    long from = 0;
    do {
      Optional<Part> earlier = longestKnown(source, from, length);
      Part part;
      if (earlier.isPresent() && earlier.get().isIn(directory)) {
        part = earlier.get();
        transfer.skipped(part.length());
      } else {
        // A missing part is copied again with the same range, which repairs the backups that list
        // it.
        part = copy(file, source, from, earlier.map(Part::to).orElse(length));
      }
      parts.add(part);
      from = part.to();
    } while (from < length);
    return parts;
  }

  private Optional<Part> longestKnown(String source, long from, long length) {
    return known.get(source).stream()
        .filter(
            part ->
                part.from() == from && part.to() <= length && (part.length() > 0 || length == 0))
        .max(Comparator.comparingLong(Part::to));
  }

  /**
   * Two copies of a store of format version 1 can give one name to different files, so those are
   * told apart by content.
   */
  private String sourceOf(StoreFile file, long length) {
    String source = storeId + "-" + file.name();
    if (FileNames.isUnique(file.name())) {
      return source;
    }
    Hasher hasher = Hashing.sha256().newHasher();
    live.read(file, 0, length, Chunks.SIZE, (bytes, size) -> hasher.putBytes(bytes, 0, size));
    return source + "-" + hasher.hash().toString().substring(0, 32);
  }

  private Part copy(StoreFile file, String source, long from, long to) {
    CRC32C crc = new CRC32C();
    try (WritableFile out = directory.create(Part.name(source, from, to), new Placement.Values())) {
      live.read(
          file,
          from,
          to,
          transfer.chunkSize(),
          (bytes, length) -> {
            crc.update(bytes, 0, length);
            out.append(bytes, 0, length);
            transfer.moved(length);
          });
      out.flush();
      out.sync();
    }
    copiedBytes += to - from;
    return new Part(source, from, to, (int) crc.getValue());
  }
}
