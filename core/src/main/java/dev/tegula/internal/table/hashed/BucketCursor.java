package dev.tegula.internal.table.hashed;

import dev.tegula.CorruptionException;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.util.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks the items of a table's buckets in order. For each bucket it gathers those that belong
 * there, from the bucket itself and from where they migrated.
 */
final class BucketCursor implements EntryCursor {
  private final HashedTableReader table;
  private final DamageHandler onDamage;
  private final List<Bucket> pages = new ArrayList<>();
  private final Entry entry = new Entry();
  private BucketEntry[] items = {};
  private int count;
  private int next;
  private int home;

  BucketCursor(HashedTableReader table, DamageHandler onDamage) {
    this.onDamage = onDamage;
    this.table = table;
  }

  @Override
  public @Nullable Entry seek(byte @Nullable [] key) {
    home = Math.max(0, key == null ? 0 : table.buckets.sliceOf(HashPartitioner.placeOf(key))) - 1;
    count = 0;
    next = 0;
    Entry found = next();
    while (found != null && key != null && found.compareKey(key) < 0) {
      found = next();
    }
    return found;
  }

  @Override
  public @Nullable Entry next() {
    while (next == count) {
      if (home + 1 == table.buckets.count) {
        return null;
      }
      home++;
      gather();
    }
    return items[next++].copyTo(entry);
  }

  private void gather() {
    count = 0;
    next = 0;
    int number = home;
    try {
      for (int hops = 0; hops <= Bucket.MAX_HOPS; hops++) {
        if (hops == pages.size()) {
          pages.add(new Bucket(Bytes.wrap(new byte[Bucket.SIZE])));
        }
        Bucket page = pages.get(hops);
        table.copy(number, page);
        gather(page, hops > 0);
        if (page.destination() == number) {
          return;
        }
        number = table.checked(page.destination());
      }
    } catch (IllegalArgumentException e) {
      onDamage.handle(home, table.damaged(number, e));
    } catch (CorruptionException e) {
      onDamage.handle(home, e);
    }
  }

  private void gather(Bucket page, boolean guests) {
    int slots = page.count();
    if (count + slots > items.length) {
      int had = items.length;
      items = Arrays.copyOf(items, count + slots);
      for (int i = had; i < items.length; i++) {
        items[i] = table.newItem();
      }
    }
    for (int slot = 0; slot < slots; slot++) {
      if (page.isGuest(slot, slots) == guests) {
        BucketEntry item = items[count];
        page.read(slot, slots, item, table.origin);
        item.findPlace(table.order);
        if (!guests || table.buckets.sliceOf(item.place) == home) {
          insert(item);
        }
      }
    }
  }

  /** Insertion sort by place. Items with equal places share a bucket and are already in order. */
  private void insert(BucketEntry item) {
    int at = count++;
    for (; at > 0 && Long.compareUnsigned(items[at - 1].place, item.place) > 0; at--) {
      items[at] = items[at - 1];
    }
    items[at] = item;
  }
}
