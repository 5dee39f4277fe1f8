package dev.tegula.spi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.util.Delta;
import dev.tegula.testing.Data;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LevelTest {
  private static Run run(long id, Random random) {
    int first = random.nextInt(1000);
    Span span =
        new Span(
            Key.of(Data.key(first)),
            Key.of(Data.key(first + random.nextInt(random.nextInt(20) == 0 ? 200 : 8))));
    return new Run(id, 1 + random.nextInt(1000), span, 1, 1, 0, 0, random.nextInt(50));
  }

  @Property(tries = 50)
  void aLevelThatIsEditedEqualsOneBuiltAfresh(@ForAll long seed) {
    Random random = new Random(seed);
    Level level = Level.of(List.of());
    for (long id = 0; id < 600; id += 3) {
      Set<Run> removed =
          level.runs().stream().filter(run -> random.nextInt(40) == 0).collect(Collectors.toSet());
      List<Run> added =
          LongStream.range(id, id + random.nextInt(3) + (removed.isEmpty() ? 1 : 0))
              .mapToObj(each -> run(each, random))
              .toList();
      Delta<Run> delta = new Delta<>(level, level.runs(), removed, added);
      Level afresh = Level.of(List.copyOf(delta));
      level = Level.of(delta);

      assertThat(level.runs()).isEqualTo(afresh.runs());
      assertThat(level.nodes()).isEqualTo(afresh.nodes());
      assertThat(level.nodeBytes).isEqualTo(afresh.nodeBytes);
      assertThat(level.bytes()).isEqualTo(afresh.bytes());
    }
  }
}
