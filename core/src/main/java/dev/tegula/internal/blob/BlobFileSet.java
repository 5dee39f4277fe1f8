package dev.tegula.internal.blob;

import dev.tegula.CorruptionException;
import dev.tegula.internal.io.FileLocation;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The blob files of a version, in order of sequence number. Immutable, and owns none of them. */
public final class BlobFileSet {
  public static final BlobFileSet EMPTY = new BlobFileSet(List.of());

  private final List<BlobFile> files;
  private final long[] lastSequences;

  private BlobFileSet(List<BlobFile> files) {
    this.files = files;
    this.lastSequences = files.stream().mapToLong(file -> file.metadata().lastSequence()).toArray();
  }

  public BlobFileSet with(Collection<BlobFile> gone, Collection<BlobFile> added) {
    if (gone.isEmpty() && added.isEmpty()) {
      return this;
    }
    Set<BlobFile> leaving = Set.copyOf(gone);
    return new BlobFileSet(
        Stream.concat(files.stream().filter(file -> !leaving.contains(file)), added.stream())
            .sorted(Comparator.comparingLong(file -> file.metadata().firstSequence()))
            .toList());
  }

  public List<BlobFile> files() {
    return files;
  }

  public boolean contains(BlobFile file) {
    int index = ceiling(file.metadata().lastSequence());
    return index < files.size() && files.get(index) == file;
  }

  /** Returns the file that holds a live blob. */
  public BlobFile fileOf(long sequence) {
    return overlapping(sequence, sequence)
        .orElseThrow(
            () ->
                new CorruptionException(
                    "The value of the write with sequence number %s is missing from the blob files.%s"
                        .formatted(sequence, FileLocation.REMEDY)));
  }

  /** Returns the first file whose range of sequence numbers meets the given one. */
  public Optional<BlobFile> overlapping(long first, long last) {
    int index = ceiling(first);
    return index == files.size() || last < files.get(index).metadata().firstSequence()
        ? Optional.empty()
        : Optional.of(files.get(index));
  }

  private int ceiling(long sequence) {
    int found = Arrays.binarySearch(lastSequences, sequence);
    return found < 0 ? -found - 1 : found;
  }
}
