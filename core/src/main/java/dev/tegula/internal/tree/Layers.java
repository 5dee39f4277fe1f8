package dev.tegula.internal.tree;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.table.Table;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** The tables of a whole {@link Tree}. Immutable, and owns none of them. */
public final class Layers {
  public static final Layers EMPTY = new Layers(Tree.of(List.of()), new Layer[0]);

  private final Tree tree;
  private final Layer[] layers;

  private Layers(Tree tree, Layer[] layers) {
    this.tree = tree;
    this.layers = layers;
  }

  /** Returns the layers of a later tree, sharing those whose level is the same. */
  public Layers advance(Tree next, Function<Run, Table> tables) {
    Layer[] advanced = new Layer[next.depth()];
    for (int i = 0; i < advanced.length; i++) {
      boolean same = i < layers.length && layers[i].level == next.level(i);
      advanced[i] = same ? layers[i] : new Layer(next.level(i), tables);
    }
    return new Layers(next, advanced);
  }

  public Tree tree() {
    return tree;
  }

  /** Searches level by level, since the first to have a version has the newest. */
  public void get(Lookup lookup) {
    for (int i = 0; i < layers.length && !lookup.isFound(); i++) {
      layers[i].get(lookup);
    }
  }

  public List<Table> tables() {
    return Arrays.stream(layers)
        .flatMap(layer -> Arrays.stream(layer.stacks))
        .flatMap(Arrays::stream)
        .toList();
  }

  public void addCursors(Direction direction, List<EntryCursor> into) {
    for (Layer layer : layers) {
      if (layer.stacks.length > 0) {
        into.add(layer.cursor(direction));
      }
    }
  }

  /** Returns whether some run passes the test, among those from a level down that span the key. */
  public boolean anySpanning(int fromLevel, byte[] key, int length, Predicate<Run> test) {
    for (int i = fromLevel; i < layers.length; i++) {
      if (layers[i].anySpanning(key, length, test)) {
        return true;
      }
    }
    return false;
  }

  public boolean contains(Run run) {
    byte[] key = run.span().first().toByteArray();
    return anySpanning(0, key, key.length, run::equals);
  }
}
