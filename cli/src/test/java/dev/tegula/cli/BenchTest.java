package dev.tegula.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
  @TempDir Path folder;

  private Run bench(String arguments, Object... more) {
    return Run.of(
        Streams.concat(
                Stream.of(("bench " + arguments).split(" ")),
                Stream.of(more),
                Stream.of("--dir", folder),
                Run.BRIEF_JVMS.stream())
            .toArray());
  }

  @Test
  void runsEveryWorkloadAndLeavesNothing() {
    String table = bench("--strategies leveled,lsm-trie --records 2000 --threads 2").output();

    for (String workload :
        List.of(
            "fillseq",
            "fillrandom",
            "overwrite",
            "readrandom",
            "readmissing",
            "readseq",
            "seekrandom",
            "mixed",
            "deleterandom")) {
      assertThat(table).containsPattern("(?m)^" + workload + " +leveled +[1-9][\\d,]* ");
    }
    assertThat(table)
        .containsPattern("seekrandom +lsm-trie +not applicable: it keeps no key order")
        .containsPattern("readseq +lsm-trie +[1-9]");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void theMatrixGivesFourFiguresForEachCell() throws IOException {
    Path report = folder.resolve("matrix.html");
    String table =
        bench(
                "--matrix zipfian/mixed,series/100 --data 200K --seconds 1 --strategies adaptive,lsm-trie --report",
                report)
            .output();

    for (String store : List.of("zipfian/mixed", "series/100")) {
      for (String work : List.of("write-heavy", "read-heavy", "scan-heavy")) {
        assertThat(table)
            .containsPattern(
                "(?m)^"
                    + store
                    + " "
                    + work
                    + " +adaptive +[1-9][\\d,]* +- +[\\d.]+ +[\\d.]+ +\\d+$");
      }
    }
    assertThat(table).containsPattern("lsm-trie +not applicable: it cannot scan a range");
    assertThat(Files.readString(report))
        .contains("\"slowestPutMillis\":", "\"peakSpaceAmplification\":");
  }

  @Test
  void everyPapersResultsStandBesideItsOwn() throws IOException {
    Path report = folder.resolve("papers.html");

    String table = bench("--papers --records 1000 --report", report).output();

    assertThat(table)
        .containsPattern("WiscKey +Load, 1 KiB +46x +[\\d.]+x")
        .containsPattern("WOKV +Load +1.42x +[\\d.]+x")
        .containsPattern("LWC-tree +Load, modelled +5.05x +[\\d.]+x")
        .containsPattern("LSM-trie +Write amplification +about 5 +[\\d.]+")
        .containsPattern("GearDB +Share of its writes that is cleaning +0% +0%");
    assertThat(Files.readString(report)).contains("\"fromPaper\":true", "times are modelled");
  }

  @Test
  void aModelledStoreIsLabelledSo() {
    assertThat(bench("--workloads fillrandom --records 500 -o storage=modelled").output())
        .contains("adaptive on modelled ssd");
  }

  @Test
  void theKeysOfTheJsonAreThoseThatWerePromised() {
    JsonObject result =
        JsonParser.parseString(bench("--workloads fillrandom --records 2000 --json").output())
            .getAsJsonArray()
            .get(0)
            .getAsJsonObject();

    assertThat(result.keySet())
        .contains(
            "name",
            "notApplicable",
            "throughput",
            "p50Micros",
            "p99Micros",
            "p999Micros",
            "writeAmplification",
            "readAmplification",
            "spaceAmplification",
            "zoneUtilisation",
            "timeline");
    assertThat(result.getAsJsonObject("name").keySet()).contains("workload", "store");
    assertThat(result.getAsJsonArray("timeline").get(0).getAsJsonObject().keySet())
        .contains("seconds", "throughput");
  }

  @Test
  void theReportIsOneFileInWhichTextStaysText() throws IOException {
    Path report = folder.resolve("<!--<script>.html");
    bench("--workloads fillrandom --records 500 --storage emulated-zones --report", report)
        .output();

    assertThat(Files.readString(report))
        .contains("\"zoneUtilisation\"", "\\u003c!--\\u003cscript\\u003e.html", "echarts")
        .doesNotContain("<!--<script>", "<script src", "<link");
  }

  @ParameterizedTest
  @CsvSource({
    "--strategies levelled, leveled",
    "--workloads readall, readseq",
    "--value-sizes 4, at least 8",
    "--threads 0, at least 1",
    "--papers --rate 5, its own",
    "--papers wisky, wisckey",
    "--quick, needs --papers",
    "--papers --peers disk, cannot be one",
    "--matrix zipf/100, zipfian",
    "--matrix uniform, KEYS/VALUES",
    "--matrix --records 5, its own",
    "--data 1G, need --matrix",
    "--report missing/page.html, Cannot write",
    "--peers rocksdb --workloads fillseq --records 1, benchmarks.jar"
  })
  void aMistakeIsExplained(String arguments, String cause) {
    Run run = bench(arguments);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err().toLowerCase(Locale.ROOT))
        .contains(cause.toLowerCase(Locale.ROOT))
        .doesNotContain("\tat ");
  }
}
