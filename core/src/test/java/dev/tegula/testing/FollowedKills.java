package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Backup;
import dev.tegula.Backups;
import dev.tegula.ChangeFeed;
import dev.tegula.Commit;
import dev.tegula.Options;
import dev.tegula.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Follows, backs up and replicates the store of {@link Kills}' writers, while their JVM is killed
 * and started again.
 */
final class FollowedKills {
  private static final int LOOKS = 6;

  private final Path acknowledgements;
  private final Store follower;
  private final Store replica;
  private final ChangeFeed feed;

  private FollowedKills(Path acknowledgements, Store follower, Store replica, ChangeFeed feed) {
    this.acknowledgements = acknowledgements;
    this.follower = follower;
    this.replica = replica;
    this.feed = feed;
  }

  static void round(long seed, Path folder, Options options)
      throws IOException, InterruptedException {
    Dice dice = new Dice(seed);
    Path acknowledgements = Files.createDirectories(folder).resolve("acknowledged");
    Path source = folder.resolve("store");
    Options chosen =
        dice.oneIn(3) ? options.toBuilder().logDirectory(folder.resolve("log")).build() : options;
    Process child = Kills.start(acknowledgements, source, chosen);
    try {
      Kills.awaitOpen(child);
      Thread.sleep(dice.below(200));
      try (Store follower = Store.follow(source)) {
        Backups backups = Backups.at(folder.resolve("backups"));
        Backup made = backups.take(follower);
        backups.restore(made.id(), folder.resolve("replica"));
        try (Store replica = Store.open(folder.resolve("replica"));
            ChangeFeed feed = follower.changes(made.sequence())) {
          FollowedKills checks = new FollowedKills(acknowledgements, follower, replica, feed);
          checks.keepUp();
          child.destroyForcibly().waitFor();
          child = Kills.start(acknowledgements, source, chosen);
          checks.keepUp();
          Kills.awaitOpen(child);
          checks.keepUp();
          assertThat(child.isAlive()).as("the writers' JVM runs until it is killed").isTrue();
          child.destroyForcibly().waitFor();
          try (Store survivor = Store.open(source, chosen)) {
            checks.keepUp();
            Promises.requireAmong(List.of(State.of(survivor)), State.of(replica));
            Promises.requireAmong(List.of(State.of(survivor)), State.of(follower));
          }
        }
      }
    } finally {
      child.destroyForcibly().waitFor();
    }
  }

  private void keepUp() throws IOException {
    for (int look = 0; look < LOOKS; look++) {
      long[] acknowledged = Kills.acknowledged(acknowledgements);
      follower.refresh();
      Kills.verify(follower, acknowledged);
      for (Commit commit = feed.poll(Duration.ZERO); commit != null; ) {
        replica.write(commit.toBatch(replica));
        commit = commit.sequence() < follower.sequence() ? feed.poll(Duration.ZERO) : null;
      }
      Kills.verify(replica, acknowledged);
    }
  }
}
