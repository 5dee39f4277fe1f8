package dev.tegula.internal.background;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.values.Packer;
import dev.tegula.internal.view.View;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * Moves values into the tree or out of it, as their table is rewritten, to suit a threshold that
 * has changed. It stops at a budget, and leaves the rest for another turn.
 */
final class Conversion implements UnaryOperator<Entry> {
  /** The size from which values belong outside the tree, and how many bytes one job may move. */
  record Rule(int threshold, long budget) {}

  private final Rule rule;
  private final View view;
  private final Visibility visibility;
  private final Packer packer;
  private final Entry converted = new Entry();
  private long moved;

  /** The view must stay pinned, and the snapshots have been listed after it was. */
  Conversion(Rule rule, View view, Visibility visibility, Packer packer) {
    this.rule = rule;
    this.view = view;
    this.visibility = visibility;
    this.packer = packer;
  }

  @Override
  public Entry apply(Entry entry) {
    if (moved < rule.budget && entry.kind.isInline() && entry.valueSize() >= rule.threshold) {
      return separate(entry);
    }
    if (moved < rule.budget
        && entry.kind.isAddress()
        && entry.address().length() < rule.threshold) {
      return inline(entry);
    }
    return entry;
  }

  private Entry separate(Entry entry) {
    byte[] value = entry.copyValue();
    Address address =
        new Address(packer.nextTicket(), 0, value.length, Checksum.of(value, 0, value.length));
    packer.add(address.number(), view.order.userKey(entry), value);
    byte[] encoded = new byte[Address.WITH_TICKET];
    address.write(Bytes.wrap(encoded), 0);
    moved += value.length + entry.keyLength + Packer.OVERHEAD;
    return convert(entry, encoded);
  }

  /** A version that no reader can see may have lost its value, and a tombstone does as well. */
  private Entry inline(Entry entry) {
    byte[] key = view.order.userKey(entry);
    Address address = view.stored().liveAddress(key, entry.address().number(), visibility);
    if (address == null) {
      entry.becomeTombstone();
      return entry;
    }
    moved += address.length();
    return convert(entry, view.read(key, address));
  }

  private Entry convert(Entry entry, byte[] value) {
    ByteBuffer bytes = Bytes.wrap(Arrays.copyOf(value, value.length + entry.kind.suffix()));
    if (entry.kind.suffix() > 0) {
      bytes.putLong(value.length, entry.expiry());
    }
    converted.setKey(entry);
    converted.sequence = entry.sequence;
    converted.kind = entry.kind.converted();
    converted.setValue(bytes, 0, bytes.capacity());
    return converted;
  }
}
