package dev.tegula.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.cli.common.ClosedPipeException;
import dev.tegula.cli.common.CommandException;
import java.io.BufferedWriter;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes UTF-8 to standard output, whatever the locale. A failed write, as to a closed pipe, ends
 * the command.
 */
final class StandardOutput extends FilterOutputStream {
  // The bits of a file's mode that give its type, and two of their values.
  private static final int FILE_TYPE = 0xF000;
  private static final int PIPE = 0x1000;
  private static final int SOCKET = 0xC000;

  private StandardOutput() {
    super(System.out);
  }

  static Writer open() {
    return new BufferedWriter(new OutputStreamWriter(new StandardOutput(), UTF_8), 1 << 16);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    System.out.write(bytes, offset, length);
    check();
  }

  /**
   * Ends the command if a write has failed. A pipe can fail only because its reader has gone, which
   * is no error.
   */
  static void check() {
    if (System.out.checkError()) {
      throw isPipe()
          ? new ClosedPipeException(0)
          : CommandException.of("Standard output was closed, or is full.");
    }
  }

  private static boolean isPipe() {
    try {
      int type = (int) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE;
      return type == PIPE || type == SOCKET;
    } catch (IOException | UnsupportedOperationException e) {
      return false;
    }
  }

  @Override
  public void close() {
    System.out.flush();
  }
}
