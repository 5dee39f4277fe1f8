package dev.tegula.jmh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tegula.cli.bench.Dataset;
import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

class BenchmarksTest {
  @ParameterizedTest
  @CsvSource({"tegula, 100", "rocksdb, 100", "rocksdb-blobs, 1024"})
  void everyStoreBenchmarkRunsAndPassesItsOwnChecks(String engine, String valueSize)
      throws RunnerException {
    OptionsBuilder options = new OptionsBuilder();
    options
        .include("\\.(Load|Write|Read)Benchmark\\.")
        .param("engine", engine)
        .param("valueSize", valueSize)
        .param("records", "500");

    assertThat(runBriefly(options))
        .containsExactlyInAnyOrder(
            "settledLoad",
            "put",
            "batch",
            "getHit",
            "getAll",
            "getMiss",
            "seek",
            "seekPlus50",
            "scan");
  }

  @Test
  void transfersAndCountersAddUpInEveryEngine() throws RunnerException {
    OptionsBuilder options = new OptionsBuilder();
    options
        .include("\\.(Transfer|Counter)Benchmark\\.")
        .param("accounts", "3")
        .param("counters", "3")
        .param("merges", "100")
        .threads(2);

    assertThat(runBriefly(options)).hasSize(7).containsOnly("transfer", "merge", "getMerged");
  }

  @Test
  void everyMicrobenchmarkRunsAndPassesItsOwnChecks() throws RunnerException {
    OptionsBuilder options = new OptionsBuilder();
    options
        .include("\\.(Memtable|Filter|Merge|Metadata|Zone)Benchmark\\.")
        .param("size", "100000")
        .param("runs", "3")
        .param("tables", "1000")
        .param("filter", "blocked")
        .param("transfer", "524288");

    assertThat(runBriefly(options))
        .containsExactlyInAnyOrder(
            "insert",
            "getHit",
            "getMiss",
            "build",
            "probeHit",
            "probeMiss",
            "merge",
            "edit",
            "idlePlan",
            "appendAndSync",
            "read",
            "reset");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theBenchmarksOfStrategiesRunAndPassTheirOwnChecks() throws RunnerException {
    OptionsBuilder options = new OptionsBuilder();
    options
        .include("\\.(Amplification|ColdScan|Scale|Budget|Keyspace|Feed)Benchmark\\.")
        .param("records", "500")
        .param("rows", "400")
        .param("stores", "3")
        .param("keys", "zipfian");

    assertThat(runBriefly(options))
        .containsOnly(
            "smallTree",
            "coldScan",
            "coldGetAll",
            "tenth",
            "eighth",
            "spread",
            "idle",
            "putAndConsume");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rocksdb", "rocksdb-blobs", "leveldb", "lmdb", "mvstore"})
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void eachPeerStoresScansAndSettles(String name, @TempDir Path directory) {
    Peer peer =
        ServiceLoader.load(Peer.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(each -> each.names().contains(name))
            .findFirst()
            .orElseThrow();
    try (Engine engine = peer.open(name, directory, new Peer.Terms(1 << 16, 1 << 20, false))) {
      IntStream.range(0, 1000)
          .forEach(n -> engine.put(Dataset.ascendingKey(n), new byte[1100 + n]));
      engine.delete(Dataset.ascendingKey(11));
      long least =
          switch (name) {
            case "lmdb" -> 0; // It cannot tell.
            case "mvstore" -> 1_500_000; // It has no log.
            default -> 2_000_001;
          };
      assertThat(engine.settle().bytesWritten()).isGreaterThanOrEqualTo(least);
      if (!name.equals("leveldb")) { // It has no atomic update.
        assertThat(engine.replace(Dataset.ascendingKey(11), old -> old)).isFalse();
        assertThat(engine.replace(Dataset.ascendingKey(20), old -> new byte[old.length + 1]))
            .isTrue();
        assertThat(engine.get(Dataset.ascendingKey(20))).hasSize(1121);
      }
      List<Integer> sizes = new ArrayList<>();
      engine.scan(
          Dataset.ascendingKey(10), Dataset.ascendingKey(14), 5, value -> sizes.add(value.length));
      assertThat(sizes).containsExactly(1110, 1112, 1113);
      assertThat(engine.get(Dataset.ascendingKey(7))).hasSize(1107);
    }
  }

  private static List<String> runBriefly(OptionsBuilder options) throws RunnerException {
    options
        .forks(0)
        .warmupIterations(0)
        .measurementIterations(2)
        .measurementTime(TimeValue.milliseconds(20))
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
    return new Runner(options.build())
        .run().stream().map(result -> result.getPrimaryResult().getLabel()).toList();
  }

  @Test
  void aStoreThatAnswersWronglyFailsTheBenchmark() throws IOException {
    ReadBenchmark benchmark = new ReadBenchmark();
    benchmark.engine = "rocksdb";
    benchmark.records = 1;
    benchmark.valueSize = 100;
    benchmark.setUp();
    try {
      byte[] absent = benchmark.data.absentKey();
      benchmark.store.put(absent, benchmark.data.value(absent));
      assertThatIllegalStateException().isThrownBy(benchmark::getMiss);
      assertThatIllegalStateException().isThrownBy(benchmark::verify);

      benchmark.store.put(benchmark.data.presentKey(), benchmark.data.value(absent));
      assertThatIllegalStateException().isThrownBy(benchmark::getHit);
      assertThatIllegalStateException().isThrownBy(benchmark::seek);
    } finally {
      benchmark.tearDown();
    }
  }
}
