package dev.tegula.cli.common;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine.ExitCode;

/** Ends a command with a message and an exit code, and no stack trace. */
public final class CommandException extends RuntimeException {
  /** The exit code of a process that Ctrl-C ended. */
  public static final int INTERRUPTED = 130;

  /** The exit code for a store that is damaged. */
  public static final int DAMAGED = 3;

  /** The exit code for a key that has no value. */
  private static final int ABSENT = 4;

  private static final long serialVersionUID = 1;

  private final int exitCode;

  private CommandException(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  /** Returns the failure of work that was properly asked for. */
  public static CommandException of(String message) {
    return new CommandException(ExitCode.SOFTWARE, message);
  }

  /** Returns the report of damage. */
  public static CommandException damage(String message) {
    return new CommandException(DAMAGED, message);
  }

  /** Returns the answer that a key has no value. */
  public static CommandException absence() {
    return new CommandException(ABSENT, "The key has no value.");
  }

  /** Returns the refusal of an argument. */
  public static CommandException usage(String message) {
    return new CommandException(ExitCode.USAGE, message);
  }

  /** Returns the refusal of a path that {@code action} could not be done to. */
  public static CommandException usage(String action, IOException cause) {
    return usage("Cannot " + action + ": " + reason(cause) + ".");
  }

  /** Returns the end of a command that was told to stop. */
  public static CommandException interrupted() {
    return new CommandException(INTERRUPTED, "Interrupted.");
  }

  /** Returns the code to exit with. */
  public int exitCode() {
    return exitCode;
  }

  /** The commonest exceptions give only the path as their message. */
  private static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file or directory";
    } else if (cause instanceof AccessDeniedException) {
      return "permission denied";
    } else if (cause instanceof FileAlreadyExistsException) {
      return "a file is in the way";
    } else if (cause instanceof FileSystemException e && e.getReason() != null) {
      return e.getReason();
    }
    return String.valueOf(cause.getMessage());
  }
}
