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

  /** Returns the exception for a valid command that failed. */
  public static CommandException of(String message) {
    return new CommandException(ExitCode.SOFTWARE, message);
  }

  /** Returns the exception for a damaged store. */
  public static CommandException damage(String message) {
    return new CommandException(DAMAGED, message);
  }

  /** Returns the exception for a key that has no value. */
  public static CommandException absence() {
    return new CommandException(ABSENT, "The key has no value.");
  }

  /** Returns the exception for a bad argument. */
  public static CommandException usage(String message) {
    return new CommandException(ExitCode.USAGE, message);
  }

  /**
   * Returns the exception for a path argument that could not be used, as in "Cannot read FILE:
   * permission denied."
   */
  public static CommandException usage(String action, IOException cause) {
    return usage("Cannot " + action + ": " + reason(cause) + ".");
  }

  /** Returns the exception for a command that Ctrl-C stopped. */
  public static CommandException interrupted() {
    return new CommandException(INTERRUPTED, "Interrupted.");
  }

  /** Returns the code to exit with. */
  public int exitCode() {
    return exitCode;
  }

  /** Describes an I/O error. The commonest exceptions have only the path as their message. */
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
