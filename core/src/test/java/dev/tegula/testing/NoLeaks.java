package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocatorMetric;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails any test that leaves direct memory or a store's threads behind. */
public final class NoLeaks implements BeforeEachCallback, AfterEachCallback {
  private static final ByteBufAllocatorMetric NETTY = UnpooledByteBufAllocator.DEFAULT.metric();

  private long memory;
  private Set<Thread> threads;

  @Override
  public void beforeEach(ExtensionContext context) {
    memory = NETTY.usedDirectMemory();
    threads = storeThreads();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (context.getExecutionException().isEmpty()) {
      assertThat(NETTY.usedDirectMemory()).as("direct memory in use").isEqualTo(memory);
      assertThat(storeThreads())
          .as("store threads still running after the test")
          .isSubsetOf(threads);
    }
  }

  private static Set<Thread> storeThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("tegula-"))
        .collect(Collectors.toSet());
  }
}
