package dev.tegula.internal.tools;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ReadState;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.version.QuarantinedTable;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.Run;
import java.util.Collection;

/** Reads every file of a version afresh, and checks it against itself and the manifest. */
public record Verifier(
    Engine engine, TableFiles tableFiles, ReadState readState, Visibility visibility) {
  /** A get is tried for this many versions of a key, and after that only at powers of two. */
  private static final int ALWAYS_SOUGHT = 64;

  /** Checks some keyspaces, and throws {@link CorruptionException} for the first damage found. */
  public static void run(Engine engine, Collection<LsmTree> trees) {
    if (!engine.isReadOnly()) {
      engine.flush(); // What a read-only store has in its log was checked on opening.
    }
    engine.requireOpen();
    engine.versions.readManifest();
    for (LsmTree tree : trees) {
      try {
        engine.whilePinned(
            tree,
            (state, visibility) ->
                new Verifier(engine, tree.versions.tableFiles, state, visibility).checkAll());
      } catch (IllegalStateException e) {
        if (!tree.isDropped()) {
          throw e;
        }
      }
    }
  }

  private void checkAll() {
    if (!readState.version().quarantined().isEmpty()) {
      QuarantinedTable damaged = readState.version().quarantined().get(0);
      throw damaged.error(
          damaged.quarantine().lost().asRanges().iterator().next(),
          readState.order.isHashed(),
          null);
    }
    for (VersionEdit.Placed placed : readState.version().state().runs()) {
      try (Table table = tableFiles.table(RunNotes.summarized(placed.run(), 0))) {
        check(table);
      }
    }
    readState.version().state().runs().stream()
        .mapToLong(placed -> placed.run().summary())
        .filter(id -> id != 0)
        .distinct()
        .forEach(tableFiles.summaries::check);
    for (BlobFileMetadata metadata : readState.version().state().blobs()) {
      try (BlobFile file = engine.versions.blobFiles.file(metadata)) {
        file.forEach((blob, key) -> engine.requireOpen());
      }
    }
  }

  private void check(Table table) {
    Run run = table.run();
    Entry previous = new Entry();
    GetContext lookup = new GetContext();
    long entries = 0;
    long newer = 0;
    EntryCursor cursor = table.cursor(Direction.FORWARD);
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      engine.requireOpen();
      int order = entries++ == 0 ? 1 : entry.compareKey(previous);
      require(
          order > 0 || (order == 0 && entry.sequence < previous.sequence),
          run,
          "its entries are out of order");
      require(
          run.oldestSequence() <= entry.sequence && entry.sequence <= run.newestSequence(),
          run,
          "a sequence number is out of range");
      byte[] key = readState.order.userKey(entry);
      newer = order == 0 ? newer + 1 : 0;
      // A get walks every newer version, and a key may have any number of operands.
      if (newer < ALWAYS_SOUGHT || Long.bitCount(newer) == 1) {
        lookup.start(readState.order, key, entry.sequence).newestOnly = true;
        table.get(lookup);
        require(
            lookup.found.sequence == entry.sequence, run, "a get does not find one of its entries");
      }
      if (entry.kind.isBlob()
          && readState.version().liveBlob(key, entry.handle().number(), visibility) != null) {
        readState.read(key, entry.handle());
      }
      previous.setKey(entry);
      previous.sequence = entry.sequence;
    }
    require(entries == run.entries(), run, "its number of entries differs from the manifest's");
  }

  private void require(boolean sound, Run run, String otherwise) {
    if (!sound) {
      throw tableFiles.locationOf(run).damaged(0, otherwise);
    }
  }
}
