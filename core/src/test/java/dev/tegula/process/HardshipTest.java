package dev.tegula.process;

import static dev.tegula.testing.Jvm.brief;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.testing.Jvm;
import dev.tegula.testing.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The store under the operating system's real limits. */
@Tag("platform")
@Timeout(120)
class HardshipTest {
  @TempDir Path folder;

  private static void assertSurvives(List<String> prefix, Jvm jvm, Object... arguments)
      throws Exception {
    List<String> command =
        Stream.concat(prefix.stream(), jvm.command(Hardships.class, arguments).stream()).toList();
    Jvm.Outcome outcome = Jvm.run(command);

    assertThat(outcome.out())
        .as(() -> outcome.err().substring(Math.max(0, outcome.err().length() - 3000)))
        .isEqualTo("survived");
    assertThat(outcome.status()).isZero();
  }

  private static boolean succeeds(List<String> command) throws InterruptedException {
    try {
      return Jvm.run(command).status() == 0;
    } catch (IOException e) {
      return false;
    }
  }

  @Test
  void aFullDiskRefusesWritesUntilSpaceReturns() throws Exception {
    // The mount is private to the child, and goes with it.
    List<String> onTmpfs =
        List.of(
            "unshare",
            "-Urm",
            "sh",
            "-c",
            "mount -t tmpfs -o size=16m tmpfs \"$0\" && exec \"$@\"",
            folder.toString());
    assumeTrue(
        succeeds(Stream.concat(onTmpfs.stream(), Stream.of("true")).toList()),
        "Mounting a tmpfs is not allowed here.");

    assertSurvives(onTmpfs, brief(), "disk", folder);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"mapped", "positional"})
  void manyTablesNeedFewDescriptorsAndRunningOutPasses(String readMode) throws Exception {
    assumeTrue(Usage.isKnown());
    List<String> limited = List.of("sh", "-c", "ulimit -n 160 && exec \"$@\"", "sh");

    assertSurvives(limited, brief(), "descriptors", folder, readMode);
  }

  @Test
  void aFollowerRefusesToTakeAllDescriptors() throws Exception {
    assumeTrue(Usage.isKnown());
    assertSurvives(
        List.of("sh", "-c", "ulimit -n 300 && exec \"$@\"", "sh"), brief(), "follow", folder);
  }

  @Test
  void aFullHeapLosesNothingAndHangsNoOne() throws Exception {
    assertSurvives(List.of(), brief("-Xmx24m"), "heap", folder);
  }

  @Test
  void collectingValuesTakesLittleHeap() throws Exception {
    assertSurvives(List.of(), brief("-Xmx64m"), "collect", folder);
  }

  @Test
  void finishedGetsHoldNoLargeBlocks() throws Exception {
    assertSurvives(List.of(), brief("-Xmx64m"), "blocks", folder);
  }

  @Test
  void scarceDirectMemoryIsNotSpentOnWritingTables() throws Exception {
    assertSurvives(List.of(), brief("-XX:MaxDirectMemorySize=20m"), "gather", folder);
  }

  @Test
  void scarceDirectMemoryMeansEarlierFlushes() throws Exception {
    assertSurvives(List.of(), brief("-XX:MaxDirectMemorySize=20m"), "direct", folder);
  }

  @Test
  void flushesNeedNoDirectMemoryAndStoresShareIt() throws Exception {
    assertSurvives(List.of(), brief("-XX:MaxDirectMemorySize=12m"), "stores", folder);
  }

  @Test
  void recoveryWorksInLessMemoryThanTheWriterHad() throws Exception {
    assertSurvives(List.of(), brief("-XX:MaxDirectMemorySize=512m"), "crash", folder);
    assertSurvives(List.of(), brief("-XX:MaxDirectMemorySize=6m"), "recover", folder);
  }

  @Test
  void unmappedTablesMayHaveMoreMetadataThanThereIsDirectMemory() throws Exception {
    assertSurvives(List.of(), brief("-XX:MaxDirectMemorySize=12m"), "metadata", folder);
  }

  @ParameterizedTest
  @MethodSource("dev.tegula.testing.Jvm#installed")
  void aTableCutShortUnderItsMappingIsCorruptionAndNoCrash(Jvm jdk) throws Exception {
    assertSurvives(List.of(), jdk, "truncate", folder);
  }
}
