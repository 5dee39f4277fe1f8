package dev.tegula.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.cli.common.CommandException;
import java.io.BufferedWriter;
import java.io.FilterOutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;

/**
 * Writes UTF-8 to standard output, whatever the locale. A failed write, as to a closed pipe, ends
 * the command.
 */
final class StandardOutput extends FilterOutputStream {
  private StandardOutput() {
    super(System.out);
  }

  static Writer open() {
    return new BufferedWriter(new OutputStreamWriter(new StandardOutput(), UTF_8), 1 << 16);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    System.out.write(bytes, offset, length);
    if (System.out.checkError()) {
      throw CommandException.of("Standard output was closed, or is full.");
    }
  }

  @Override
  public void close() {
    System.out.flush();
  }
}
