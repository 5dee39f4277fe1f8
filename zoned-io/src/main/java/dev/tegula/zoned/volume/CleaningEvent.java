package dev.tegula.zoned.volume;

import java.util.function.LongSupplier;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** The Flight Recorder's record of one zone being cleaned. */
@Name("dev.tegula.Cleaning")
@Label("Zone Cleaning")
@Category("Tegula")
final class CleaningEvent extends Event {
  @Label("Store")
  String store = "";

  @Label("Zone")
  int zone;

  @Label("Copied")
  @DataAmount
  long bytes;

  /** Runs the cleaning, which returns the bytes that it copied. */
  static void record(String store, int zone, LongSupplier work) {
    CleaningEvent event = new CleaningEvent();
    event.begin();
    event.store = store;
    event.zone = zone;
    event.bytes = work.getAsLong();
    event.commit();
  }
}
