package dev.tegula.cli.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.jspecify.annotations.Nullable;

/**
 * The numbered records of a {@link Scenario}, computed rather than stored. Keys are text of 36 to
 * 44 bytes with long shared prefixes. Values are incompressible, and begin with their record's
 * number so that a read can be checked cheaply.
 */
final class ServiceRecords {
  private static final int SERIES = 2000;
  private static final int INDEX_VALUE = 16;
  private static final byte[] PLAIN = "tenant/0000/customer/0000000000000000".getBytes(US_ASCII);
  private static final byte[] INDEX =
      "tenant/0000/index/by-date/0000000000000000".getBytes(US_ASCII);
  private static final byte[] POINT = "metric/0000/cpu.user/0000000000000000".getBytes(US_ASCII);
  private static final int GROUP_END = "tenant/0000".length();

  private final Scenario scenario;

  /** How many records it takes to reach the scenario's size. */
  final long count;

  ServiceRecords(Scenario scenario) {
    this.scenario = scenario;
    long records = 0;
    for (long bytes = 0; bytes < scenario.bytes(); records++) {
      bytes += size(records);
    }
    this.count = records;
  }

  long size(long number) {
    return (long) template(number).length + valueSize(number);
  }

  private boolean isIndexEntry(long number) {
    return scenario.valueSize() == Scenario.MIXED && number % 3 != 0;
  }

  private byte[] template(long number) {
    return scenario.keys() == Scenario.Keys.SERIES ? POINT : isIndexEntry(number) ? INDEX : PLAIN;
  }

  /** Returns the size of a record's value. Documents' sizes are roughly log-uniform. */
  private int valueSize(long number) {
    if (scenario.valueSize() != Scenario.MIXED) {
      return scenario.valueSize();
    }
    long bits = Dataset.mix(~number) >>> 1;
    int least = 256 << (bits % 6);
    return isIndexEntry(number) ? INDEX_VALUE : least + (int) ((bits >>> 8) % least);
  }

  byte[] key(long number) {
    byte[] key = template(number).clone();
    boolean series = scenario.keys() == Scenario.Keys.SERIES;
    long id = series ? number / SERIES : Dataset.mix(number);
    writeHex(series ? number % SERIES : id & 0x3F, key, GROUP_END, 4);
    writeHex(id, key, key.length, 16);
    return key;
  }

  private static void writeHex(long number, byte[] key, int end, int digits) {
    for (int i = 0; i < digits; i++) {
      key[end - 1 - i] = (byte) Character.forDigit((int) (number >>> (4 * i)) & 0xF, 16);
    }
  }

  byte[] value(long number) {
    return Dataset.value(number, valueSize(number));
  }

  void check(long number, byte @Nullable [] value) {
    Dataset.check(number, valueSize(number), value);
  }
}
