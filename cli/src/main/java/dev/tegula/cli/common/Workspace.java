package dev.tegula.cli.common;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/**
 * Temporary folders and the one process that works in them, none of which outlive the command.
 *
 * <p>The command's thread owns a workspace, but on Ctrl-C a shutdown hook closes it from another.
 * This object's lock guards every field. Once closed, a workspace creates and starts nothing, and
 * its process is dead before its folders are removed, so nothing can write them again.
 */
public final class Workspace implements AutoCloseable {
  private final List<Path> folders = new ArrayList<>();
  private final List<Runnable> lastSteps = new ArrayList<>();
  private @Nullable Process process;
  private boolean closed;

  private Workspace() {}

  /** Returns an empty workspace that closes itself if the JVM exits first. */
  public static Workspace open() {
    Workspace workspace = new Workspace();
    Runtime.getRuntime().addShutdownHook(new Thread(workspace::close, "tegula-cleanup"));
    return workspace;
  }

  /**
   * Halts this child JVM when its parent exits. A parent that is killed with SIGKILL cannot stop
   * its child itself.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static void haltWithParent() {
    ProcessHandle.current()
        .parent()
        .ifPresent(
            command ->
                command.onExit().thenRun(() -> Runtime.getRuntime().halt(ExitCode.SOFTWARE)));
  }

  /** Creates a folder of a new name in {@code parent}, leaving what else is there alone. */
  public synchronized Path newFolder(Path parent) {
    checkOpen();
    try {
      if (!Files.isDirectory(parent)) {
        Files.createDirectories(parent);
      }
      Path folder = Files.createTempDirectory(parent.toAbsolutePath(), "tegula-");
      folders.add(folder);
      return folder;
    } catch (IOException e) {
      throw CommandException.usage("create a folder in " + parent, e);
    }
  }

  /** Starts a process, after ending the one before it. */
  public synchronized Process start(ProcessBuilder builder) throws IOException {
    checkOpen();
    endProcess();
    process = builder.start();
    return process;
  }

  /** Registers a step to run on closing, after the process has ended. */
  public synchronized void atClose(Runnable step) {
    lastSteps.add(step);
    if (closed) {
      close();
    }
  }

  /** Ends the process and removes the folders made so far. */
  public synchronized void clear() {
    endProcess();
    for (Path folder : folders) {
      try {
        MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
      } catch (IOException e) {
        System.err.println("tegula: Cannot remove " + folder + ": " + e);
      }
    }
    folders.clear();
  }

  /** Throws {@link CommandException#interrupted} if the shutdown hook has closed the workspace. */
  public synchronized void checkOpen() {
    if (closed) {
      throw CommandException.interrupted();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    clear();
    lastSteps.forEach(Runnable::run);
    lastSteps.clear();
  }

  private void endProcess() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
      process = null;
    }
  }
}
