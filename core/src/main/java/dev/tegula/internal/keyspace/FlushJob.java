package dev.tegula.internal.keyspace;

import com.google.common.collect.Lists;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.VersionSet;
import java.util.ArrayList;
import java.util.List;

/**
 * The flush of one generation, in two steps: writing its files, and committing them in one edit.
 * Closing it deletes whatever has not been committed. One thread at a time.
 */
final class FlushJob implements AutoCloseable {
  private record Written(SealedGeneration.Member member, PendingEdit edit) {}

  private final SealedGeneration sealed;
  private final MemtableFlusher flusher;
  private final List<Written> written = new ArrayList<>();

  /** Writes and syncs the files. Several generations may be at this step at once. */
  FlushJob(SealedGeneration sealed, MemtableFlusher flusher) {
    this.sealed = sealed;
    this.flusher = flusher;
    try {
      flusher.counters().events.flush(this::write);
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, this::close);
      throw e;
    }
  }

  private long write() {
    for (SealedGeneration.Member member : sealed.memtables()) {
      if (!member.tree().isDropped()) {
        PendingEdit edit = member.tree().versions.begin();
        written.add(new Written(member, edit));
        flusher.write(sealed, member, edit);
      }
    }
    return written.stream().mapToLong(each -> each.edit.bytes()).sum();
  }

  /** Commits the files, once all earlier generations have been committed. */
  void commit(VersionSet versions) {
    written.forEach(each -> flusher.prepare(each.member, each.edit));
    if (versions.state().retention() > 0) {
      flusher.syncSegment(sealed);
    }
    versions.commit(Lists.transform(written, Written::edit), sealed.flushPoint(), sealed::addTo);
  }

  @Override
  public void close() {
    Cleanup.runAll(written.stream().<Runnable>map(each -> each.edit::close).toList());
  }
}
