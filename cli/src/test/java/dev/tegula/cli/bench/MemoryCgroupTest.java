package dev.tegula.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.cli.common.ChildJvm;
import dev.tegula.cli.common.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs against a directory that is laid out like Linux's. */
class MemoryCgroupTest {
  @TempDir Path root;

  private void write(String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text);
  }

  @Test
  void version1GetsAChildOfTheMemoryGroup() throws IOException {
    write("proc/self/cgroup", "5:cpu:/other\n4:memory:/jobs/7\n0::/\n");
    write("sys/fs/cgroup/memory/jobs/7/tasks", "");

    Path group = MemoryCgroup.create(root);
    Files.createFile(group.resolve("memory.limit_in_bytes"));
    MemoryCgroup.join(group, 4096);

    assertThat(group).hasParent(root.resolve("sys/fs/cgroup/memory/jobs/7"));
    assertThat(group.resolve("memory.limit_in_bytes")).hasContent("4096");
    assertThat(group.resolve("cgroup.procs")).hasContent("" + ProcessHandle.current().pid());
  }

  @ParameterizedTest
  @CsvSource({"cpu memory, 1000, app/shell", "cpu, max, app"})
  void version2GetsAChildOrElseASibling(String controllers, String limit, String parent)
      throws IOException {
    unified(controllers, limit);

    Path group = MemoryCgroup.create(root);
    MemoryCgroup.join(group, 4096);

    assertThat(group).hasParent(root.resolve("sys/fs/cgroup").resolve(parent));
    assertThat(group.resolve("memory.max")).hasContent("4096");
  }

  @Test
  void aSiblingThatWouldEscapeALimitIsNotMade() throws IOException {
    unified("", "1000");

    assertThatThrownBy(() -> MemoryCgroup.create(root))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("cannot limit");
  }

  private void unified(String controllers, String limit) throws IOException {
    write("proc/self/cgroup", "0::/app/shell\n");
    write("sys/fs/cgroup/app/shell/cgroup.subtree_control", controllers + "\n");
    write("sys/fs/cgroup/app/shell/memory.max", limit + "\n");
  }

  @Test
  void aTrialsJvmJoinsTheGroupWithItsLimit() throws Exception {
    Workloads work = new Workloads(List.of(BenchWorkload.FILLSEQ), 10, 100, false, 10, 1, 0, true);
    try (Workspace workspace = Workspace.open()) {
      new TrialRunner(
              workspace,
              new ChildJvm(),
              root.resolve("stores"),
              new MemoryCgroup.Limit(root, 4096),
              new PrintWriter(new StringWriter()))
          .run(List.of(new Trial("small", null, Map.of(), 0, work)), 1);
    }
    assertThat(root.resolve("memory.max")).hasContent("4096");
    assertThat(Long.parseLong(Files.readString(root.resolve("cgroup.procs"))))
        .isPositive()
        .isNotEqualTo(ProcessHandle.current().pid());
  }
}
