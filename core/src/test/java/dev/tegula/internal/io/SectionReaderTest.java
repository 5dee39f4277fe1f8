package dev.tegula.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SectionReaderTest {
  private static final int SIZE = 100_000;

  private final List<Range<Long>> reads = new ArrayList<>();

  private final ReadableFile file =
      new ReadableFile() {
        @Override
        public long size() {
          return SIZE;
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) {
          reads.add(Range.closedOpen(position, position + length));
        }

        @Override
        public Optional<Mapping> map(long position, int length) {
          return Optional.of(
              new Mapping() {
                @Override
                public ByteBuffer bytes() {
                  return ByteBuffer.allocate(length);
                }

                @Override
                public void close() {}
              });
        }

        @Override
        public void close() {}
      };

  @Test
  void theEndOfAMappedFileIsReadByPositionOnlyWhileTheCacheIsCold() {
    AtomicLong time = new AtomicLong();
    PageFaultDetector faults = new PageFaultDetector(() -> time.addAndGet(1_000_000));
    try (FileContent content =
        FileContent.of(file, SIZE, true, new FileLocation("here", "table", 0))) {
      SectionReader sections = new SectionReader(content, 1, faults);
      sections.loadEndIfCold(99_000);
      assertThat(reads).isEmpty();

      while (!faults.isCold()) {
        faults.end(faults.begin(), 0);
      }
      LongStream.of(99_000, 0, Long.MAX_VALUE).forEach(sections::loadEndIfCold);

      assertThat(reads)
          .map(Range::lowerEndpoint)
          .containsExactly(99_000L, SIZE - 16_384L, SIZE - 8L);
      assertThat(reads).map(Range::upperEndpoint).containsOnly((long) SIZE);
    }
  }
}
