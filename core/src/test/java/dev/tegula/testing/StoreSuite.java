package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.internal.config.Providers;
import dev.tegula.spi.Storage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every strategy and storage must pass. To run it, name the options that select yours:
 *
 * <pre>{@code
 * class MineTest extends StoreSuite {
 *   MineTest() { super(Map.of("strategy", "mine")); }
 * }
 * }</pre>
 *
 * <p>A kind of storage passes its {@link Medium} as well. A strategy states its own limits by
 * overriding {@link #bounds}. Each randomized test prints its {@link Seeds}.
 */
@ExtendWith({NoLeaks.class, Watchdog.class})
public abstract class StoreSuite {
  /** How many suites divide the totals between them. */
  private static final int SUITES = Integer.getInteger("tegula.share", 1);

  private final Map<String, String> options;
  private final Medium medium;

  @TempDir private Path folder;

  protected StoreSuite(Map<String, String> options) {
    this(options, Medium.DIRECTORY);
  }

  protected StoreSuite(Map<String, String> options, Medium medium) {
    this.options = Map.copyOf(options);
    this.medium = medium;
  }

  /**
   * Returns the limits of the convergence test, which writes 1,000 memtables of 200 entries over
   * 50,000 keys in a {@link TreeSimulator}. The test prints what it measured.
   */
  protected Bounds bounds(Load load) {
    return Bounds.DEFAULT;
  }

  /**
   * Returns whether the races run at full length. They mostly exercise the commit and read paths,
   * which all strategies have in common, so suites that divide the totals run a quarter of the
   * longer ones, and one suite for each kind of storage overrides this.
   */
  protected boolean racesInFull() {
    return SUITES == 1;
  }

  private int rounds(int full) {
    return racesInFull() ? full : full / 4;
  }

  /** Returns this suite's part of a total that {@code -Dtegula.share} suites divide. */
  private static long share(long total) {
    return (long) Math.ceil((double) total / SUITES);
  }

  private Options tiny() {
    Options.Builder builder =
        Data.tiny("memtable.size", "64K", "values.segment", "32K", "values.garbage", "0")
            .toBuilder();
    options.forEach(builder::set);
    medium.options().forEach(builder::set);
    return builder.build();
  }

  @Test
  void agreesWithAModel() {
    Seeds.spend(
        share(200_000),
        "model-checked operations",
        seed -> {
          new Simulation(seed, options, medium).run(2000);
          return 2000;
        });
  }

  @Test
  void agreesWithAModelOnRealFilesAndThreads() {
    Seeds.spend(
        share(8000),
        "operations on real files",
        seed -> {
          Promises promises = new Promises(State.empty());
          Map<String, String> fixed = new HashMap<>(options);
          fixed.putAll(medium.options());
          try (History history =
              new History(
                  new Dice(seed),
                  promises,
                  new RealStage(folder.resolve("history" + seed), fixed, promises.clock))) {
            IntStream.range(0, 1000).forEach(i -> history.step());
          }
          return 1000;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"MemtableFlusher", "CompactionRunner"})
  void historiesRunInTheMiddleOfJobs(String job) {
    Seeds.once(
        seed ->
            assertThat(
                    LongStream.range(seed, seed + 100)
                        .anyMatch(
                            each -> new Simulation(each, options, medium).suspendsIn(job, 500)))
                .as("some call ended with a job suspended in " + job)
                .isTrue());
  }

  @Test
  void loadsWaitForCompactionAsOtherWritesDo() {
    Storage storage = medium.over(new SimulatedDisk().storage(), new Random(1));
    try (Store store = Simulation.open(storage, Options.from(options))) {
      for (int round = 0; round < 60; round++) {
        byte[] value = Data.value(round, 10);
        store.load(
            List.of(Map.entry(Data.key(0), value), Map.entry(Data.key(1), value)).iterator());
        assertThat(store.stats().levelRuns(0)).as("runs in level 0").isLessThanOrEqualTo(24);
      }
    }
  }

  @Test
  void oneSeedReplaysEveryStorageOperation() {
    Seeds.spend(
        share(5),
        "replays",
        seed -> {
          assertThat(trace(seed, () -> {}))
              .as(
                  "the storage operations of two runs from one seed, which differ if the strategy uses a clock, a thread or unseeded randomness")
              .isNotEmpty()
              .isEqualTo(trace(seed, System::gc));
          return 1;
        });
  }

  /** {@code onClosing} runs at the first storage operation of each close. */
  private List<String> trace(long seed, Runnable onClosing) {
    List<String> trace = new ArrayList<>();
    Simulation simulation = new Simulation(seed, options, medium);
    AtomicBoolean wasOpen = new AtomicBoolean();
    simulation.disk.observe(
        (operation, name) -> {
          boolean open = simulation.history.store() != null;
          if (wasOpen.getAndSet(open) && !open) {
            onClosing.run();
          }
          trace.add(operation + " " + name);
        });
    simulation.run(500);
    return trace;
  }

  @Test
  void survivesAPowerCutAtEveryStorageOperation() {
    LongAdder repeats = new LongAdder();
    Seeds.spend(
        share(10_000),
        "crash points",
        seed -> {
          Crashes crashes = new Crashes(seed, new Simulation(seed, options, medium));
          crashes.strikeAtEveryWrite(Math.min(600, share(10_000) / 2 + 1));
          repeats.add(crashes.repeats());
          return crashes.count();
        });
    System.out.printf("%,d more power cuts during recovery or just after it%n", repeats.sum());
  }

  @Test
  void outlastsFailingAndFullStorage() {
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.spend(
                share(5000),
                "calls that met a fault",
                seed -> {
                  Simulation simulation = new Simulation(seed, options, medium);
                  return new Faults(simulation, new Crashes(seed, simulation)).run(12);
                }));
  }

  @Test
  void aFollowerSeesOneMomentWhateverTheWriterIsDoing() {
    assumeTrue(medium.isDirectory(), "Zones cannot be followed.");
    Seeds.spend(
        share(6000),
        "refreshes",
        seed -> {
          Simulation simulation = new Simulation(seed, options, medium);
          Following following = new Following(seed, simulation);
          simulation.disk.observe(
              (operation, name) -> {
                if (operation.writes()) {
                  following.checkAside();
                }
              });
          for (int step = 0; step < 200; step++) {
            simulation.step();
            following.check();
          }
          simulation.disk.observe((operation, name) -> {});
          following.close();
          simulation.run(0);
          return following.refreshes();
        });
  }

  @Test
  void aFollowerSeesOneMomentThroughTheWritersFaults() {
    assumeTrue(medium.isDirectory(), "Zones cannot be followed.");
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.spend(
                share(10_000),
                "refreshes among faults",
                seed -> {
                  Simulation simulation = new Simulation(seed, options, medium);
                  Following following = new Following(seed, simulation);
                  new Faults(simulation, new Crashes(seed, simulation))
                      .checking(following::checkSometimes, following::close)
                      .run(12);
                  return following.refreshes();
                }));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReplicaOfABackupAndTheFeedEqualsItsSource(boolean faulty) {
    Map<String, String> retaining = new HashMap<>(options);
    retaining.put("log.retention", "1G");
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.spend(
                share(1500),
                "replicated commits",
                seed -> {
                  Simulation simulation = new Simulation(seed, retaining, medium);
                  Following following = new Following(seed, simulation);
                  Replication replication = new Replication(seed, simulation, faulty);
                  Runnable check =
                      () -> {
                        if (medium.isDirectory()) {
                          following.check();
                        }
                        replication.check(following.follower());
                      };
                  Runnable end =
                      () -> {
                        following.close();
                        replication.close();
                      };
                  if (faulty) {
                    new Faults(simulation, new Crashes(seed, simulation))
                        .checking(check, end)
                        .run(6);
                  } else {
                    for (int step = 0; step < 300; step++) {
                      simulation.step();
                      check.run();
                    }
                    end.run();
                    simulation.run(0);
                  }
                  return replication.commits();
                }));
  }

  @Test
  void neverAnswersWronglyFromDamagedFiles() {
    ExpectedErrors.ofDamage(
        () ->
            Seeds.spend(
                share(2000), "reports of damage", seed -> new Damage(seed, options, medium).run()));
  }

  @Test
  void concurrentTransactionsAreSerializableThroughFaultsAndPowerCuts() {
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.spend(
                share(1000),
                "conflicts",
                seed -> new SerialHistory(seed, options, medium, transaction -> {}).run(300)));
  }

  @Test
  void aCompactionFilterDropsOnlyWhatItRejects() {
    Seeds.spend(
        share(3000), "filtered values", seed -> new FilterHistory(seed, options, medium).run(500));
  }

  @Test
  void smallFlushesOfKeysInOrderDoNotPileUp() {
    assumeDecidedByStrategy();
    int flushes = 400;
    Storage storage = medium.over(new SimulatedDisk().storage(), new Random(1));
    try (Store store = Simulation.open(storage, Options.from(options))) {
      for (int i = 0; i < flushes; i++) {
        store.put(Data.key(i), Data.value(i, 10));
        store.flush();
        store.awaitIdle();
      }
      assertThat(Simulation.tree(store).runs().count())
          .as("runs left by %d flushes of one ascending key each, which must be merged", flushes)
          .isLessThan(flushes / 10);
      IntStream.range(0, flushes)
          .forEach(
              i ->
                  assertThat(store.get(Data.key(i)))
                      .as("the value of key %d", i)
                      .isEqualTo(Data.value(i, 10)));
    }
  }

  private void checkSpace(Consumer<SpaceChecks> check) {
    Seeds.once(seed -> check.accept(new SpaceChecks(seed, options, medium)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "512"})
  void diskUseLevelsOffUnderOverwritesOfMixedSizes(String threshold) {
    checkSpace(space -> space.diskUseLevelsOff(threshold));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"delete", "delete under a snapshot", "overwrite", "range", "load", "expiry"})
  void aFewDeadLargeValuesAreReclaimed(String death) {
    Stream.of("off", "512")
        .forEach(threshold -> checkSpace(space -> space.deadLargeValuesGo(threshold, death)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "512"})
  void anIdleStoreWritesNothing(String threshold) {
    checkSpace(space -> space.idleStoreWritesNothing(threshold));
  }

  @ParameterizedTest
  @CsvSource({"off, 1200", "50, 120"})
  void openingWritingAndClosingLeavesFewFiles(String threshold, int opens) {
    assumeDecidedByStrategy();
    checkSpace(space -> space.reopeningLeavesFewFiles(threshold, opens));
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "100"})
  void aBackupAfterFewOverwritesCopiesLittle(String threshold) {
    assumeDecidedByStrategy();
    checkSpace(space -> space.nextBackupIsSmall(threshold));
  }

  @Test
  void lightFlushesDoNotRewriteLevel1() {
    assumeDecidedByStrategy();
    checkSpace(SpaceChecks::lightFlushesRewriteLittle);
  }

  @ParameterizedTest
  @CsvSource({
    "off, true, false",
    "off, false, false",
    "off, true, true",
    "512, true, false",
    "512, false, false",
    "512, true, true"
  })
  void aFullDiskCanBeEmptied(String threshold, boolean byRange, boolean filledByAnother) {
    assumeTrue(medium.isDirectory(), "Zones have a capacity of their own.");
    ExpectedErrors.ofInjectedFaults(
        () -> checkSpace(space -> space.deletesFreeAFullDisk(threshold, byRange, filledByAnother)));
  }

  @Test
  void aFullDiskOfTinyEntriesCanBeEmptied() {
    assumeTrue(medium.isDirectory(), "Zones have a capacity of their own.");
    ExpectedErrors.ofInjectedFaults(
        () -> checkSpace(SpaceChecks::tinyEntriesCanBeDeletedFromAFullDisk));
  }

  private void assumeDecidedByStrategy() {
    assumeTrue(
        medium == Medium.DIRECTORY || Providers.needsZones(options),
        "This does not depend on storage, and runs with the strategy's suite on a directory.");
  }

  @Test
  void keepsEveryLoggedWriteWhenKilled() {
    Seeds.spend(
        share(5),
        "rounds of SIGKILL",
        seed -> {
          Kills.round(seed, folder.resolve("acknowledged"), folder.resolve("store"), tiny());
          return 1;
        });
  }

  @Test
  void aReplicaFollowsAWriterInAnotherProcessThatIsKilled() {
    assumeTrue(medium.isDirectory(), "Zones cannot be followed.");
    Seeds.spend(
        share(5),
        "rounds of SIGKILL beside a follower",
        seed -> {
          FollowedKills.round(
              seed,
              folder.resolve("round" + seed),
              tiny().toBuilder().logRetention(1L << 30).build());
          return 1;
        });
  }

  @Test
  void concurrentUpdatesAddUp() {
    race(store -> Races.count(store, rounds(300)));
  }

  @Test
  void updatesAreAtomicAgainstPuts() {
    race(store -> Races.overtake(store, 10_000));
  }

  @Test
  void noReaderSeesHalfABatch() {
    race(store -> Races.snapshot(store, rounds(8000)));
  }

  @Test
  void batchesAreAtomicOverKeyspacesThatComeAndGo() {
    race(store -> Races.spanKeyspaces(store, rounds(4000)));
  }

  @Test
  void noReadGoesBackInTime() {
    race(store -> Races.climb(store, rounds(60_000)));
  }

  private void race(Consumer<Store> history) {
    Seeds.spend(
        1,
        "concurrent histories",
        seed -> {
          try (Store store =
              Store.open(
                  folder.resolve("store" + seed),
                  tiny().toBuilder().durability(Durability.BUFFERED).build())) {
            history.accept(store);
            assertThat(store.stats().flushes()).as("flushes during the race").isPositive();
          }
          return 1;
        });
  }

  @ParameterizedTest
  @EnumSource
  void converges(Load load) {
    assumeDecidedByStrategy();
    Seeds.spend(
        1,
        "simulated loads",
        seed -> {
          TreeSimulator simulator = new TreeSimulator(options, seed);
          TreeSimulator.Outcome outcome = simulator.run(load, 1000, 50_000);
          System.out.println(load + ": " + outcome);
          bounds(load).check(load, outcome);
          simulator.purge();
          return 1;
        });
  }
}
