package dev.tegula.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;

/**
 * The range of engine keys that belongs to one YCSB table.
 *
 * <p>A key is the table's name, the byte 0xFE, and the record's key. UTF-8 uses neither 0xFE nor
 * 0xFF, so no table's keys fall among another's, whatever their names.
 */
final class TableKeys {
  private static final byte[] SEPARATOR = {(byte) 0xFE};
  private static final byte[] PAST_SEPARATOR = {(byte) 0xFF};

  private final String name;
  private final byte[] prefix;
  private final byte[] end;

  TableKeys(String name) {
    this.name = name;
    this.prefix = Bytes.concat(name.getBytes(UTF_8), SEPARATOR);
    this.end = Bytes.concat(name.getBytes(UTF_8), PAST_SEPARATOR);
  }

  String name() {
    return name;
  }

  byte[] key(String recordKey) {
    return Bytes.concat(prefix, recordKey.getBytes(UTF_8));
  }

  /** Returns a bound after every key of this table and before any of the next. */
  byte[] end() {
    return end;
  }
}
