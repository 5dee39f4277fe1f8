package dev.tegula.internal.copy;

import dev.tegula.CorruptionException;
import dev.tegula.internal.background.Catalog;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.entry.RunNotes;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.manifest.Edit;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.values.ValueFile;
import dev.tegula.internal.view.View;
import dev.tegula.spi.Run;

/** Reads all that a view has on storage afresh, and checks it against itself and the manifest. */
public record Verification(Engine engine, View view, Visibility visibility) {
  /**
   * Checks a store.
   *
   * @throws CorruptionException for the first damage found
   */
  public static void run(Engine engine) {
    if (!engine.isReadOnly()) {
      engine.flush(); // What a read-only store has in its log was checked on opening.
    }
    Workshop shop = engine.shop();
    shop.views()
        .pinning(
            view ->
                new Verification(engine, view, shop.snapshots().over(view.stored())).checkAll());
  }

  private boolean checkAll() {
    Catalog catalog = engine.shop().catalog();
    catalog.checkManifest();
    for (Edit.Placed placed : view.stored().contents().runs()) {
      try (Table table = catalog.tableFiles.table(RunNotes.summarized(placed.run(), 0))) {
        check(table);
      }
    }
    view.stored().contents().runs().stream()
        .mapToLong(placed -> placed.run().summary())
        .filter(id -> id != 0)
        .distinct()
        .forEach(catalog.tableFiles.summaries::check);
    for (ValueRun run : view.stored().values().runs()) {
      try (ValueFile file = catalog.valueFiles.file(run)) {
        file.forEachKey((number, key) -> engine.requireOpen());
      }
    }
    return true;
  }

  private void check(Table table) {
    Run run = table.run();
    Entry previous = new Entry();
    Lookup lookup = new Lookup();
    long entries = 0;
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
      byte[] key = view.order.userKey(entry);
      table.get(lookup.start(view.order, key, entry.sequence));
      require(
          lookup.found.sequence == entry.sequence, run, "a get does not find one of its entries");
      if (entry.kind.isAddress()
          && view.stored().liveAddress(key, entry.address().number(), visibility) != null) {
        view.read(key, entry.address());
      }
      previous.setKey(entry);
      previous.sequence = entry.sequence;
    }
    require(
        entries == run.entries(), run, "it has another number of entries than the manifest says");
  }

  private void require(boolean sound, Run run, String otherwise) {
    if (!sound) {
      throw Origin.of(engine.site().storage(), FileNames.table(run.file()))
          .damaged(run.offset(), otherwise);
    }
  }
}
