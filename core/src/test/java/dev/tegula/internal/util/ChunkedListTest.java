package dev.tegula.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

@SuppressWarnings("ReferenceEquality")
class ChunkedListTest {
  @Property(tries = 30)
  void replacesRangesAsAnArrayListWouldAndSharesTheOtherChunks(@ForAll long seed) {
    Random random = new Random(seed);
    List<Integer> model = new ArrayList<>();
    ChunkedList<Integer> list = ChunkedList.copyOf(model);
    for (int step = 0; step < 100; step++) {
      int from = random.nextInt(model.size() + 1);
      int to = Math.min(model.size(), from + random.nextInt(step < 50 ? 100 : 250));
      List<Integer> added = random.ints(random.nextInt(step < 50 ? 250 : 5)).boxed().toList();
      model.subList(from, to).clear();
      model.addAll(from, added);
      List<List<Integer>> before = list.chunks;
      list = list.replace(from, to, added);

      assertThat(model).isEqualTo(list);
      assertThat(list.chunks).allMatch(chunk -> !chunk.isEmpty() && chunk.size() <= 128);
      assertThat(list.chunks)
          .filteredOn(chunk -> before.stream().noneMatch(old -> old == chunk))
          .hasSizeLessThanOrEqualTo(5);
    }
  }
}
