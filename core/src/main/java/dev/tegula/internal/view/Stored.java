package dev.tegula.internal.view;

import dev.tegula.internal.tree.Layers;
import dev.tegula.internal.values.ValueSet;

/**
 * What is on storage, as one commit left it.
 *
 * @param flushed the number of the last write that it includes
 */
public record Stored(Layers layers, ValueSet values, long flushed) {
  static final Stored EMPTY = new Stored(Layers.EMPTY, ValueSet.EMPTY, 0);
}
