package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Run;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;

/**
 * A file that a manifest names.
 *
 * @param length how much of it the store uses, or {@link #ANY_LENGTH}
 * @param mayGrow whether tables may be appended to it. The bytes up to its length never change
 */
public record StoreFile(String name, long length, boolean mayGrow, Placement placement) {
  /** The length of a filter summary or a quarantined table, which may be cut short or missing. */
  public static final long ANY_LENGTH = Long.MAX_VALUE;

  public boolean isOptional() {
    return length == ANY_LENGTH;
  }

  /** Returns the tables, filter summaries and blob files of every keyspace. */
  public static List<StoreFile> of(ManifestState state) {
    FileNames names = state.names();
    Map<String, StoreFile> files = new TreeMap<>();
    Consumer<StoreFile> add =
        file ->
            files.merge(
                file.name, file, BinaryOperator.maxBy(Comparator.comparingLong(StoreFile::length)));
    for (TreeState tree : state.trees().values()) {
      for (VersionEdit.Placed placed : tree.runs()) {
        Run run = placed.run();
        boolean growing = RunNotes.of(run).growing();
        add.accept(
            new StoreFile(
                names.table(run.file()),
                run.offset() + run.bytes(),
                growing,
                new Placement.Table(placed.level(), growing ? run.file() : 0)));
        if (run.summary() != 0) {
          add.accept(
              new StoreFile(
                  names.cluster(run.summary()),
                  ANY_LENGTH,
                  false,
                  new Placement.Table(placed.level())));
        }
      }
      for (Quarantine damaged : tree.quarantined()) {
        add.accept(
            new StoreFile(
                names.table(damaged.run().file()),
                ANY_LENGTH,
                RunNotes.of(damaged.run()).growing(),
                new Placement.Table(damaged.level())));
      }
      for (BlobFileMetadata blobs : tree.blobs()) {
        // The segment of the latest flush may still be open for writing.
        boolean open = blobs.logged() && blobs.lastSequence() >= state.flushPoint().sequence();
        add.accept(
            new StoreFile(blobs.fileName(names), blobs.bytes(), open, new Placement.Values()));
      }
    }
    return List.copyOf(files.values());
  }
}
