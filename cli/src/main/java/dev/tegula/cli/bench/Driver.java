package dev.tegula.cli.bench;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import com.google.gson.Gson;
import dev.tegula.StoreException;
import dev.tegula.cli.common.Workspace;
import dev.tegula.cli.report.Result;
import dev.tegula.ycsb.WriteTotals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import site.ycsb.generator.ZipfianGenerator;

/** The main class of a trial's JVM. It prints its progress, and writes its results as JSON. */
public final class Driver {
  private static final long REPORT_NANOS = Duration.ofSeconds(5).toNanos();

  /**
   * Most workloads are first run for this fraction of their count, untimed, so that the code is
   * compiled.
   */
  private static final int WARM_UP = 4;

  private final Trial trial;
  private final Path directory;
  private @Nullable Subject subject;
  private boolean cached;
  private long reported = System.nanoTime();

  private Driver(Trial trial, Path directory) {
    this.trial = trial;
    this.directory = directory;
  }

  /** Takes the file of a trial, a directory for its stores, and the file for its results. */
  public static void main(String[] arguments) throws IOException {
    Workspace.haltWithParent();
    Driver driver =
        new Driver(
            new Gson().fromJson(Files.readString(Path.of(arguments[0])), Trial.class),
            Path.of(arguments[1]));
    List<Result> results = new ArrayList<>();
    try {
      driver.warmUp();
      for (Work work : driver.trial.works()) {
        results.add(driver.measure(work));
      }
    } catch (IllegalArgumentException | StoreException e) {
      System.out.println(e.getMessage());
      System.exit(e instanceof StoreException ? ExitCode.SOFTWARE : ExitCode.USAGE);
    }
    driver.discard();
    Files.writeString(Path.of(arguments[2]), new Gson().toJson(results));
  }

  /**
   * Has the JVM compile the paths of writes, as a service's long since has. Peers are native code.
   */
  private void warmUp() throws IOException {
    if (trial.peer() == null && !trial.cold()) {
      Trial small = trial.inMiniature();
      subject = new Subject(small, directory, false);
      new Race(small.threads(), 0, done -> {}).run(small.records(), subject::put);
      subject.engine.settle();
      discard();
    }
  }

  private void discard() throws IOException {
    if (subject != null) {
      subject.close();
      subject = null;
      MoreFiles.deleteDirectoryContents(directory, ALLOW_INSECURE);
    }
  }

  /** Returns an empty store for a fill, and otherwise one with every record. */
  private Subject subjectFor(Work work) throws IOException {
    if (work.fills()) {
      discard();
    }
    if (subject == null) {
      subject = new Subject(trial, directory, work == Work.FILLSEQ);
      cached = false;
      if (!work.fills()) {
        new Race(1, 0, done -> report("loading", done, trial.records()))
            .run(trial.records(), subject::put);
        subject.engine.settle();
      }
    }
    if (!work.fills() && !cached && trial.peerCache() == 0) {
      subject.warmCaches();
      cached = true;
    }
    return subject;
  }

  private Result measure(Work work) throws IOException {
    Result.Name name = new Result.Name(work.toString(), trial.label());
    try {
      Result result = measure(work, name, subjectFor(work));
      System.out.printf(Locale.ROOT, "%s: %,.0f ops/s%n", work, result.throughput());
      if (work == Work.DELETERANDOM) {
        discard();
      }
      return result;
    } catch (UnsupportedOperationException e) {
      return Result.notApplicable(
          name, trial.peer() == null ? "it keeps no key order" : String.valueOf(e.getMessage()));
    }
  }

  private Result measure(Work work, Result.Name name, Subject store) {
    long count =
        switch (work) {
          case FILLSEQ, FILLRANDOM -> trial.records();
          case READSEQ -> (long) trial.records() * trial.threads();
          case SEEKRANDOM -> trial.operations() / 10 + 1;
          default -> trial.operations();
        };
    LongConsumer operation = operation(work, store);
    if (!work.fills() && work != Work.READSEQ && work != Work.DELETERANDOM && !trial.cold()) {
      new Race(trial.threads(), trial.rate(), done -> {}).run(count / WARM_UP, operation);
    }
    WriteTotals before = store.engine.settle();
    OptionalLong searched = store.tablesSearched();
    Race race =
        new Race(trial.threads(), trial.rate(), done -> report(work.toString(), done, count));
    long start = System.nanoTime();
    if (work == Work.READSEQ) {
      race.runPasses(store::scan);
    } else {
      race.run(count, operation);
    }
    long end = System.nanoTime();
    WriteTotals after = store.engine.settle();
    double seconds = ((work.fills() ? System.nanoTime() : end) - start) / 1e9;
    long given = after.userBytes() - before.userBytes();
    boolean gets = work == Work.READRANDOM || work == Work.READMISSING;
    return new Result(
        name,
        null,
        race.operations() / seconds,
        race.micros(50),
        race.micros(99),
        race.micros(99.9),
        given == 0 || after.bytesWritten() == 0
            ? null
            : (double) (after.bytesWritten() - before.bytesWritten()) / given,
        gets && searched.isPresent()
            ? (double) (store.tablesSearched().orElseThrow() - searched.getAsLong()) / count
            : null,
        work.writes() && work != Work.DELETERANDOM ? store.spaceAmplification() : null,
        work.writes() ? store.zoneUtilisation() : null,
        race.timeline);
  }

  private LongConsumer operation(Work work, Subject store) {
    LongSupplier any = () -> ThreadLocalRandom.current().nextInt(trial.records());
    return switch (work) {
      case FILLSEQ, FILLRANDOM -> store::put;
      case OVERWRITE -> number -> store.put(any.getAsLong());
      case READRANDOM, READSEQ -> number -> store.get(any.getAsLong());
      case READMISSING -> number -> store.miss(any.getAsLong());
      case SEEKRANDOM -> number -> store.seek(any.getAsLong());
      case DELETERANDOM -> number -> store.delete(any.getAsLong());
      case MIXED -> mixed(store);
    };
  }

  /** Keys are drawn beforehand, since that costs as much as a get. */
  private LongConsumer mixed(Subject store) {
    ZipfianGenerator ranks = new ZipfianGenerator(trial.records());
    int[] keys =
        IntStream.generate(() -> (int) (ranks.nextValue() % trial.records()))
            .limit(trial.operations())
            .toArray();
    return number -> {
      if (ThreadLocalRandom.current().nextBoolean()) {
        store.get(keys[(int) number]);
      } else {
        store.put(keys[(int) number]);
      }
    };
  }

  private void report(String what, long done, long count) {
    if (System.nanoTime() - reported >= REPORT_NANOS) {
      reported = System.nanoTime();
      System.out.printf(Locale.ROOT, "%s: %d%%%n", what, 100 * done / count);
    }
  }
}
