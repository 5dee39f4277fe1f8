package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.SimulatedDisk.Operation;
import dev.tegula.testing.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Version edits that reach the manifest but fail to be synced. Followers and recovery can read such
 * an edit until the writer takes it back, which it does before its next one.
 */
@ExtendWith(NoLeaks.class)
class FailedEditTest {
  private static final Codec<Long> LONGS = Codec.longs();

  private final SimulatedDisk disk = new SimulatedDisk();

  private static Store follow(SimulatedDisk disk) {
    return follow(disk, (operation, name) -> {});
  }

  private static Store follow(SimulatedDisk disk, SimulatedDisk.Observer observer) {
    return Stores.follow(
        disk.follower(observer), new SeededScheduler(0, () -> {}), Options.builder().build(), 1);
  }

  private static void failToCommit(SimulatedDisk disk, ThrowingCallable call) {
    failToCommit(disk, () -> true, call);
  }

  private static void failToCommit(SimulatedDisk disk, BooleanSupplier now, ThrowingCallable call) {
    failCommits(disk, now);
    assertThatThrownBy(call).isInstanceOf(StoreException.class);
    failCommits(disk, () -> false);
  }

  private static void failCommits(SimulatedDisk disk, BooleanSupplier now) {
    disk.observe(
        (operation, name) -> {
          boolean rewriting = disk.files().containsKey(FileNames.NEW_MANIFEST);
          if (operation == Operation.SYNC
              && name.startsWith(FileNames.MANIFEST)
              && !rewriting
              && now.getAsBoolean()) {
            throw new StoreException("A simulated failure.");
          }
        });
  }

  @Test
  void operandsKeepTheirMergerAfterAFailedChangeAndAKill() {
    SimulatedDisk left;
    try (Store writer = Simulation.open(disk.storage(), tiny())) {
      Keyspace counts = writer.keyspace("counts", Options.from(Map.of("merger", "sum")));
      failToCommit(disk, () -> writer.keyspace("counts", Options.from(Map.of("merger", "max"))));
      counts.merge(key(1), LONGS.encode(1L));
      counts.merge(key(1), LONGS.encode(2L));
      left = disk.afterKill(new Random(1));
    }
    try (Store recovered = Simulation.open(left.storage(), tiny())) {
      assertThat(recovered.keyspace("counts").get(key(1))).isEqualTo(LONGS.encode(3L));
    }
  }

  @Test
  void aFailedChangeOfMergerCanBeMadeAgain() {
    try (Store writer = Simulation.open(disk.storage(), tiny())) {
      Keyspace counts = writer.keyspace("counts", Options.from(Map.of("merger", "sum")));
      counts.put(key(1), LONGS.encode(1L));
      Options max = Options.from(Map.of("merger", "max"));
      failToCommit(disk, () -> writer.keyspace("counts", max));
      writer.keyspace("counts", max).merge(key(1), LONGS.encode(2L));
      assertThat(counts.get(key(1))).isEqualTo(LONGS.encode(2L));
    }
  }

  @Test
  void aFollowerForgetsAKeyspaceWhoseCreationFailed() {
    try (Store writer = Simulation.open(disk.storage(), tiny());
        Store follower = follow(disk)) {
      failToCommit(disk, () -> writer.keyspace("failed"));
      follower.refresh();
      writer.keyspace("next");
      follower.refresh();
      assertThat(follower.keyspaces()).containsExactly("next");
    }
  }

  @Test
  void aFollowerKeepsTheWritesOfAFailedFlushAndNeverGoesBack() {
    List<Runnable> duringReads = new ArrayList<>();
    List<Long> sequences = new ArrayList<>();
    try (Store writer = Simulation.open(disk.storage(), tiny("memtable.size", "1"));
        Store follower = follow(disk, (operation, name) -> duringReads.forEach(Runnable::run))) {
      writer.put(key(1), key(1));
      writer.put(key(2), key(2));
      failToCommit(disk, writer::awaitIdle);
      follower.refresh();
      assertThat(Simulation.tree(follower).runs()).hasSize(1);

      writer.keyspace("next");
      duringReads.add(() -> sequences.add(follower.sequence()));
      follower.refresh();
      assertThat(Simulation.tree(follower).runs()).isEmpty();
      assertThat(follower.getAll(List.of(key(1), key(2)))).containsExactly(key(1), key(2));
      assertThat(sequences).containsOnly(2L);
    }
  }

  /** For one of these names, the manifest is as long after the second edit as after the first. */
  @Test
  void aFollowerSeesTheEditThatTakesThePlaceOfAFailedOne() {
    for (int length = 1; length <= 200; length++) {
      String name = "k".repeat(length);
      SimulatedDisk fresh = new SimulatedDisk();
      try (Store writer = Simulation.open(fresh.storage(), tiny())) {
        writer.keyspace(name);
        writer.keyspace("b");
      }
      try (Store writer = Simulation.open(fresh.storage(), tiny("log.retention", "1M"));
          Store follower = follow(fresh)) {
        writer.put(key(1), key(1));
        failToCommit(fresh, () -> writer.dropKeyspace(name));
        follower.refresh();
        assertThat(follower.keyspaces()).containsExactly("b");

        writer.dropKeyspace("b");
        follower.refresh();
        assertThat(follower.keyspaces()).containsExactly(name);
      }
    }
  }

  @Test
  void aFollowersSnapshotKeepsABlobFileThatIsRemovedTwice() {
    Simulation.Opened opened =
        Simulation.openWithTime(disk.storage(), tiny("values.threshold", "30"));
    try (Store writer = opened.store()) {
      writer.load(List.of(Map.entry(key(1), value(1, 5000))).iterator());
      try (Store follower = follow(disk);
          Snapshot snapshot = follower.snapshot()) {
        writer.delete(key(1));
        failToCommit(disk, () -> !namesABlobFile(), writer::compact);
        follower.refresh();
        writer.keyspace("next");
        assertThat(namesABlobFile()).isTrue();
        follower.refresh();

        opened.letPass().accept(Duration.ofMinutes(1));
        writer.compact();
        writer.awaitIdle();
        assertThat(namesABlobFile()).isFalse();
        follower.refresh();
        assertThat(snapshot.get(key(1))).isEqualTo(value(1, 5000));
      }
    }
  }

  private ManifestState manifest() {
    return Manifest.read(disk.follower());
  }

  private boolean namesABlobFile() {
    return !manifest().defaultTree().blobs().isEmpty();
  }

  @Test
  void aFollowersBackupKeepsTheTablesOfAKeyspaceWhoseDropFailed() {
    SimulatedDisk backups = new SimulatedDisk();
    SimulatedDisk copy = new SimulatedDisk();
    try (Store writer = Simulation.open(disk.storage(), tiny())) {
      writer.put(key(0), key(0));
      writer.keyspace("other").put(key(1), value(1, 10));
      writer.flush();
      try (Store follower = follow(disk)) {
        AtomicBoolean begun = new AtomicBoolean();
        backups.observe(
            (operation, name) -> {
              if (operation == Operation.APPEND && !begun.getAndSet(true)) {
                failToCommit(disk, () -> writer.dropKeyspace("other"));
                follower.refresh();
                writer.keyspace("other").put(key(1), value(2, 10));
                follower.refresh();
                writer.compact();
                writer.awaitIdle();
                follower.refresh();
              }
            });
        Stores.restore(
            backups.storage(), Stores.backUp(follower, backups.storage()).id(), copy.storage());
        assertThat(follower.keyspace("other").get(key(1))).isEqualTo(value(2, 10));
      }
    }
    try (Store restored = Simulation.open(copy.storage(), tiny())) {
      assertThat(restored.keyspace("other").get(key(1))).isEqualTo(value(1, 10));
    }
  }

  @Test
  void aFollowersSnapshotThatSawAFailedLoadSeesNothingOfALaterKeyspace() {
    try (Store writer = Simulation.open(disk.storage(), tiny());
        Store follower = follow(disk)) {
      failToCommit(disk, () -> writer.load(List.of(Map.entry(key(1), key(1))).iterator()));
      follower.refresh();
      try (Snapshot snapshot = follower.snapshot()) {
        writer.keyspace("later").put(key(2), key(2));
        follower.refresh();
        assertThat(snapshot.get(key(1))).isEqualTo(key(1));
        assertThat(snapshot.in(follower.keyspace("later")).get(key(2))).isNull();
      }
    }
  }

  @Test
  void aFollowersFeedGoesOnInASegmentThatAFailedFlushHadPassed() {
    Simulation.open(disk.storage(), tiny()).close();
    try (Store follower = follow(disk);
        ChangeFeed feed = follower.changes(0)) {
      long segment;
      try (Store writer = Simulation.open(disk.storage(), tiny())) {
        writer.keyspace("first");
        segment = manifest().flushPoint().firstSegment();
        failToCommit(disk, () -> writer.load(List.of(Map.entry(key(1), key(1))).iterator()));
        failCommits(disk, () -> manifest().flushPoint().firstSegment() > segment);
        assertThatThrownBy(() -> writer.put(key(2), key(2))).isInstanceOf(StoreException.class);
        assertThat(feed.poll(Duration.ZERO)).isNull();
      }
      failCommits(disk, () -> false);
      assertThat(manifest().flushPoint().firstSegment()).isEqualTo(segment);

      try (Store writer = Simulation.open(disk.storage(), tiny())) {
        writer.put(key(3), key(3));
        assertThat(feed.poll(Duration.ZERO))
            .isNotNull()
            .extracting(Commit::sequence)
            .isEqualTo(writer.sequence());
      }
    }
  }
}
