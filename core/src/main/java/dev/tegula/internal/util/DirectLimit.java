package dev.tegula.internal.util;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** The JVM's limit on direct memory, to which defaults are scaled so a small JVM needs no flags. */
public final class DirectLimit {
  private static final String FLAG = "-XX:MaxDirectMemorySize=";
  private static final long MIN_SIZE = 1 << 20;

  public static final long BYTES = limit();

  private static final @Nullable BufferPoolMXBean POOL =
      ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
          .filter(pool -> pool.getName().equals("direct"))
          .findAny()
          .orElse(null);

  private DirectLimit() {}

  /** Returns whether this many more bytes would leave under a quarter of direct memory free. */
  public static boolean isScarce(long bytes) {
    return free() - bytes < BYTES / 4;
  }

  /** Returns how much more the JVM would allocate. */
  public static long free() {
    return POOL == null ? BYTES : BYTES - POOL.getMemoryUsed();
  }

  /** Returns the size, or less if that many memtables would take over half of the direct memory. */
  public static long fit(long size, int count) {
    return Math.min(size, Math.max(MIN_SIZE, Long.highestOneBit(BYTES / 2 / count)));
  }

  /** Without the flag, the limit is that of the heap. */
  private static long limit() {
    long limit = 0;
    for (String argument : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (argument.matches(FLAG + "\\d{1,18}[kKmMgGtT]?")) {
        limit = OptionParsers.size(argument.substring(FLAG.length()), 0, Long.MAX_VALUE);
      }
    }
    return limit > 0 ? limit : Runtime.getRuntime().maxMemory();
  }
}
