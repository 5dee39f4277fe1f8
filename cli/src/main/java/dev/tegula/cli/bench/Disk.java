package dev.tegula.cli.bench;

import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.WriteTotals;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A baseline that measures the disk alone. It appends the records to one file in 1 MiB writes, and
 * syncs at the end.
 */
public final class Disk implements Peer {
  /** For {@code ServiceLoader}. */
  public Disk() {}

  @Override
  public List<String> names() {
    return List.of("disk");
  }

  @Override
  public Engine open(String name, Path directory, Terms terms) {
    try {
      return new SequentialFile(new FileOutputStream(directory.resolve("records").toFile()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class SequentialFile implements Engine {
    private final FileOutputStream file;
    private final OutputStream buffered;
    private long written;

    SequentialFile(FileOutputStream file) {
      this.file = file;
      this.buffered = new BufferedOutputStream(file, 1 << 20);
    }

    @Override
    public synchronized void put(byte[] key, byte[] value) {
      try {
        buffered.write(key);
        buffered.write(value);
        written += key.length + value.length;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public synchronized WriteTotals settle() {
      try {
        buffered.flush();
        file.getFD().sync();
        return new WriteTotals(written, written);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private static UnsupportedOperationException onlyFills() {
      return new UnsupportedOperationException("the disk runs only the fill workloads");
    }

    @Override
    public byte[] get(byte[] key) {
      throw onlyFills();
    }

    @Override
    public boolean replace(byte[] key, UnaryOperator<byte[]> change) {
      throw onlyFills();
    }

    @Override
    public void delete(byte[] key) {
      throw onlyFills();
    }

    @Override
    public void scan(byte[] from, byte[] to, int limit, Consumer<byte[]> values) {
      throw onlyFills();
    }

    @Override
    public void close() {
      try {
        file.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
