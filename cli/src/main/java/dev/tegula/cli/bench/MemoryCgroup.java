package dev.tegula.cli.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.tegula.cli.common.Workspace;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A Linux control group that limits the memory of one trial at a time, page cache included. */
public final class MemoryCgroup {
  private static final String MEMBERS = "cgroup.procs";
  private static final String LIMIT_V1 = "memory.limit_in_bytes";
  private static final String LIMIT_V2 = "memory.max";

  /** The directory of a group, and the memory that a process in it may use. */
  record Limit(Path group, long bytes) {}

  private MemoryCgroup() {}

  /** Makes a group that lasts as long as a workspace, and returns its directory. */
  public static Path createFor(Workspace workspace) throws IOException {
    Path group = create(Path.of("/"));
    workspace.atClose(() -> remove(group));
    return group;
  }

  /**
   * Makes a group that is under all of this process's memory limits, and returns its directory.
   *
   * @param root the root of the file system, which a test replaces
   */
  static Path create(Path root) throws IOException {
    return Files.createDirectory(parentIn(root).resolve("tegula-" + ProcessHandle.current().pid()));
  }

  private static Path parentIn(Path root) throws IOException {
    Path groups = root.resolve("sys/fs/cgroup");
    Path unified = groups;
    for (String line : Files.readAllLines(root.resolve("proc/self/cgroup"))) {
      List<String> fields = Splitter.on(':').limit(3).splitToList(line);
      String relative = fields.get(2).substring(1);
      if (fields.get(1).equals("memory")) {
        return groups.resolve("memory").resolve(relative);
      } else if (fields.get(1).isEmpty()) {
        unified = groups.resolve(relative);
      }
    }
    if (Files.readString(unified.resolve("cgroup.subtree_control")).contains("memory")) {
      return unified;
    }
    // In version 2, a group that has processes cannot limit its children. A sibling serves if that
    // escapes no limit.
    if (!unified.equals(groups)
        && Files.readString(unified.resolve(LIMIT_V2)).strip().equals("max")) {
      return requireNonNull(unified.getParent());
    }
    throw new FileSystemException(
        unified.toString(), null, "it cannot limit the memory of a group within it");
  }

  /**
   * Moves this process into a group. The limit covers only the memory that it first touches from
   * now on.
   */
  public static void join(Path group, long limit) throws IOException {
    Files.writeString(
        group.resolve(Files.exists(group.resolve(LIMIT_V1)) ? LIMIT_V1 : LIMIT_V2),
        Long.toString(limit));
    Files.writeString(group.resolve(MEMBERS), Long.toString(ProcessHandle.current().pid()));
  }

  /** Removes a group whose processes have ended. */
  private static void remove(Path group) {
    try {
      Files.delete(group);
    } catch (IOException e) {
      System.err.println("tegula: Cannot remove " + group + ": " + e);
    }
  }
}
