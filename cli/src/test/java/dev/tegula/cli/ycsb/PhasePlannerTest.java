package dev.tegula.cli.ycsb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PhasePlannerTest {
  @Test
  void aStoreIsReloadedOnlyAfterRecordsWereAdded() throws IOException {
    assertThat(names(List.of("e", " A", "a"), List.of())).containsExactly("load", "A", "E");
    assertThat(names(List.of("e", "d"), List.of())).containsExactly("load", "D", "reload", "E");
  }

  @Test
  void aCustomWorkloadGetsItsOwnStore() throws IOException {
    YcsbWorkload custom = new YcsbWorkload("mine", Map.of("readproportion", "1"));

    assertThat(names(List.of("c"), List.of(custom))).containsExactly("load", "C", "reload", "mine");
  }

  @Test
  void aTimeLimitShortensRunsButNotLoads() throws IOException {
    Map<String, String> limit = Map.of("maxexecutiontime", "1");

    assertThat(PhasePlanner.of(YcsbWorkload.standard(List.of("c")), List.of(), limit))
        .extracting(Phase::isTimed)
        .containsExactly(false, true);
  }

  private static List<String> names(List<String> letters, List<YcsbWorkload> custom)
      throws IOException {
    return PhasePlanner.of(YcsbWorkload.standard(letters), custom, Map.of()).stream()
        .map(Phase::name)
        .toList();
  }
}
