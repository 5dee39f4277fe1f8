package dev.tegula.testing;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;

/** Runs the parts of a concurrent test, and fails with whichever of them fails. */
public final class Threads {
  /** The work of one thread. */
  public interface Part {
    void run(int thread) throws Exception;
  }

  private Threads() {}

  /** Starts that many threads together, and waits for them all. */
  public static void race(int count, Part part) {
    CyclicBarrier start = new CyclicBarrier(count);
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      Thread thread =
          new Thread(
              () -> {
                try {
                  start.await();
                  part.run(number);
                } catch (Exception | Error e) {
                  failures.add(e);
                }
              });
      thread.setDaemon(true);
      thread.start();
      threads.add(thread);
    }
    threads.forEach(Uninterruptibles::joinUninterruptibly);
    if (!failures.isEmpty()) {
      throw new AssertionError("A thread failed: " + failures.peek(), failures.peek());
    }
  }
}
