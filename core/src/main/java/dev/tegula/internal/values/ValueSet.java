package dev.tegula.internal.values;

import dev.tegula.CorruptionException;
import dev.tegula.internal.manifest.ValueRun;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The value files of a view, in order of sequence number. Immutable, and owns none of them. */
public final class ValueSet {
  public static final ValueSet EMPTY = new ValueSet(List.of());

  private final List<ValueFile> files;
  private final List<ValueRun> runs;
  private final long[] lastSequences;

  private ValueSet(List<ValueFile> files) {
    this.files = files;
    this.runs = files.stream().map(ValueFile::run).toList();
    this.lastSequences = files.stream().mapToLong(file -> file.run().lastSequence()).toArray();
  }

  public ValueSet with(Collection<ValueFile> gone, Collection<ValueFile> added) {
    if (gone.isEmpty() && added.isEmpty()) {
      return this;
    }
    Set<ValueFile> leaving = Set.copyOf(gone);
    return new ValueSet(
        Stream.concat(files.stream().filter(file -> !leaving.contains(file)), added.stream())
            .sorted(Comparator.comparingLong(file -> file.run().firstSequence()))
            .toList());
  }

  public List<ValueFile> files() {
    return files;
  }

  public List<ValueRun> runs() {
    return runs;
  }

  public boolean contains(ValueFile file) {
    int index = ceiling(file.run().lastSequence());
    return index < files.size() && files.get(index) == file;
  }

  /** Returns the index of the file that has a value which is still needed. */
  public int indexOf(long sequence) {
    int index = ceiling(sequence);
    if (index == files.size() || sequence < files.get(index).run().firstSequence()) {
      throw new CorruptionException(
          "No file has the value of write number "
              + sequence
              + ". Restore the store from a backup.");
    }
    return index;
  }

  private int ceiling(long sequence) {
    int found = Arrays.binarySearch(lastSequences, sequence);
    return found < 0 ? -found - 1 : found;
  }
}
