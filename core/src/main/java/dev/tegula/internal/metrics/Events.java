package dev.tegula.internal.metrics;

import dev.tegula.Stats;
import dev.tegula.spi.Plan;
import java.util.function.LongSupplier;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** Flight Recorder events. They cost nothing while it is off, and its module may be absent. */
public final class Events {
  private static final boolean PRESENT = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private final String store;

  Events(String store) {
    this.store = store;
  }

  private static boolean isOn() {
    return PRESENT && FlightRecorder.isInitialized();
  }

  /** Runs a flush, which returns the bytes that it wrote. */
  public void flush(LongSupplier work) {
    if (isOn()) {
      Flush.record(store, work);
    } else {
      long unused = work.getAsLong();
    }
  }

  /** Runs a compaction, which returns the bytes that it wrote. */
  public void compaction(int level, int runs, Plan.Reason reason, LongSupplier work) {
    if (isOn()) {
      Compaction.record(store, level, runs, reason, work);
    } else {
      long unused = work.getAsLong();
    }
  }

  public void stall(Stats.Stall reason, Runnable wait) {
    if (isOn()) {
      Stall.record(store, reason, wait);
    } else {
      wait.run();
    }
  }

  @Category("Tegula")
  abstract static class StoreEvent extends Event {
    @Label("Store")
    String store = "";
  }

  @Name("dev.tegula.Flush")
  @Label("Flush")
  static final class Flush extends StoreEvent {

    @Label("Written")
    @DataAmount
    long bytes;

    static void record(String store, LongSupplier work) {
      Flush event = new Flush();
      event.begin();
      event.store = store;
      event.bytes = work.getAsLong();
      event.commit();
    }
  }

  @Name("dev.tegula.Compaction")
  @Label("Compaction")
  static final class Compaction extends StoreEvent {

    @Label("Highest Level")
    int level;

    @Label("Runs Taken")
    int runs;

    @Label("Written")
    @DataAmount
    long bytes;

    @Label("Reason")
    String reason = "";

    static void record(String store, int level, int runs, Plan.Reason reason, LongSupplier work) {
      Compaction event = new Compaction();
      event.begin();
      event.store = store;
      event.level = level;
      event.runs = runs;
      event.reason = reason.name();
      event.bytes = work.getAsLong();
      event.commit();
    }
  }

  @Name("dev.tegula.Stall")
  @Label("Write Stall")
  static final class Stall extends StoreEvent {

    @Label("Reason")
    String reason = "";

    static void record(String store, Stats.Stall reason, Runnable wait) {
      Stall event = new Stall();
      event.begin();
      event.store = store;
      event.reason = reason.name();
      try {
        wait.run();
      } finally {
        event.commit();
      }
    }
  }
}
