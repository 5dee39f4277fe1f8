package dev.tegula.cli.common;

/**
 * Ends a command quietly, because whoever was reading its output has seen enough, as {@code head}
 * does.
 */
public final class ClosedPipeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The exit code of a process that wrote to a closed pipe. */
  public static final int SIGPIPE = 141;

  private final int exitCode;

  /** Creates the exception, with the code to exit with. */
  public ClosedPipeException(int exitCode) {
    super("Standard output was closed.");
    this.exitCode = exitCode;
  }

  /** Returns the code to exit with. */
  public int exitCode() {
    return exitCode;
  }
}
