package dev.tegula.jmh;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.spi.Storage;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.emulated.EmulatedDevice;
import dev.tegula.zoned.emulated.Geometry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The commands of an emulated zoned device. Each invocation covers one zone of 64 MiB. */
@Fork(1)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1, time = 2)
@Measurement(iterations = 3, time = 2)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class ZoneBenchmark {
  private static final int ZONE = 64 << 20;

  /** A device of one zone. */
  @State(Scope.Thread)
  public abstract static class OneZone {
    /** The bytes of each transfer. */
    @Param({"4096", "524288"})
    public int transfer;

    ZoneDevice device;
    byte[] bytes;
    private Path directory;

    @Setup
    public void open() throws IOException {
      directory = Files.createTempDirectory("tegula-jmh-");
      device =
          EmulatedDevice.open(
              Storage.directory(directory),
              () -> new Geometry(ZONE, 1, 4096, ZoneDevice.UNLIMITED));
      bytes = new byte[transfer];
      ThreadLocalRandom.current().nextBytes(bytes);
    }

    void fill() {
      for (long offset = 0; offset < ZONE; offset += transfer) {
        device.write(0, offset, bytes, 0, transfer);
      }
      device.sync(0);
    }

    @TearDown
    public void close() throws IOException {
      device.close();
      MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
    }
  }

  /** Resets the zone before each invocation. */
  public static class Empty extends OneZone {
    @Setup(Level.Invocation)
    public void prepare() {
      device.reset(0);
    }
  }

  /** Fills the zone before each invocation, if it is empty. */
  public static class Full extends OneZone {
    @Setup(Level.Invocation)
    public void prepare() {
      if (device.report().get(0).pointer() == 0) {
        fill();
      }
    }
  }

  @Benchmark
  public void appendAndSync(Empty zone) {
    zone.fill();
  }

  @Benchmark
  public byte[] read(Full zone) {
    for (long done = 0; done < ZONE; done += zone.transfer) {
      long offset = ThreadLocalRandom.current().nextLong(ZONE / zone.transfer) * zone.transfer;
      zone.device.read(0, offset, zone.bytes, 0, zone.transfer);
    }
    return zone.bytes;
  }

  @Benchmark
  public void reset(Full zone) {
    zone.device.reset(0);
  }
}
