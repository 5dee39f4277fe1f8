package dev.tegula.internal.write;

import static dev.tegula.lincheck.Scenario.require;

import dev.tegula.internal.util.FatalError;
import dev.tegula.lincheck.Scenario;
import java.util.List;

/**
 * Scenarios which check that the visible sequence number only rises, and never passes an unsynced
 * SYNC write.
 */
public final class SequencerScenarios {
  public static final List<Class<? extends Scenario>> ALL =
      List.of(PublishInAnyOrder.class, MixedWriters.class);

  private SequencerScenarios() {}

  /** Two writers that shared a sync publish in either order. */
  private static final class PublishInAnyOrder implements Scenario {
    private final Sequencer sequencer = new Sequencer(new FatalError());

    @Override
    public List<Runnable> threads() {
      return List.of(() -> publish(1), () -> publish(2), this::read);
    }

    private void publish(long sequence) {
      sequencer.publish(sequence);
      require(sequencer.visible() >= sequence, "A published write is not visible.");
    }

    private void read() {
      long first = sequencer.visible();
      require(sequencer.visible() >= first, "The visible number fell.");
    }

    @Override
    public void finish() {
      require(sequencer.visible() == 2, "The last write is not visible.");
    }
  }

  /**
   * One SYNC writer and two others follow {@link CommitPipeline}'s protocol, with the monitor for
   * its lock. No write may be visible while an earlier SYNC write is not yet synced.
   */
  private static final class MixedWriters implements Scenario {
    private final Sequencer sequencer = new Sequencer(new FatalError());
    private long last;
    private volatile long toSync;
    private volatile boolean synced;

    @Override
    public List<Runnable> threads() {
      return List.of(this::writeSynced, this::write, this::write);
    }

    private void writeSynced() {
      long sequence;
      synchronized (this) {
        sequence = ++last;
        toSync = sequence;
      }
      synced = true;
      sequencer.publish(sequence);
      checkAfter(sequence);
    }

    private void write() {
      long sequence;
      long awaited;
      boolean shown;
      synchronized (this) {
        sequence = ++last;
        awaited = toSync;
        shown = sequencer.visible() == sequence - 1;
        if (shown) {
          sequencer.reset(sequence);
        }
      }
      if (!shown) {
        sequencer.await(awaited);
        sequencer.publish(sequence);
      }
      checkAfter(sequence);
    }

    private void checkAfter(long sequence) {
      long visible = sequencer.visible();
      long durable = toSync;
      require(visible >= sequence, "A write that returned is not visible.");
      require(durable == 0 || visible < durable || synced, "A write is visible before its sync.");
    }

    @Override
    public void finish() {
      require(sequencer.visible() == 3, "The last write is not visible.");
    }
  }
}
