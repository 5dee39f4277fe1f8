package dev.tegula.testing;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs an action at each depth near the end of a stack, so that it overflows at every call. */
public final class Overflows {
  private final IntConsumer action;
  private int steps;
  private int successes;

  private Overflows(IntConsumer action) {
    this.action = action;
  }

  /** Runs the action many times, with a rising number. */
  public static void during(IntConsumer action) throws InterruptedException {
    // A class whose initializer overflows is unusable for good, so they are all loaded first.
    IntStream.range(0, 200).forEach(action);
    Overflows overflows = new Overflows(action);
    Thread thread = new Thread(null, overflows::run, "overflows", 256 << 10);
    thread.setDaemon(true);
    thread.start();
    thread.join();
  }

  private void run() {
    for (int round = 0; round < 30; round++) {
      successes = 0;
      descend();
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5)); // Lets other threads catch up.
    }
  }

  @SuppressWarnings("InfiniteRecursion")
  private void descend() {
    try {
      descend();
    } catch (StackOverflowError e) {
      // The frames above try the action as they return.
    }
    if (successes < 10) {
      action.accept(steps++);
      successes++;
    }
  }
}
