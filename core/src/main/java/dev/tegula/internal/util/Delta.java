package dev.tegula.internal.util;

import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A collection with some elements removed and others added. It is worked out only if it is
 * iterated, so a method that recognizes {@code source} can apply just the difference.
 */
public final class Delta<T> extends AbstractCollection<T> {
  /** The object that the original elements came from. */
  public final Object source;

  public final Set<T> removed;
  public final List<T> added;
  private final Collection<T> original;

  public Delta(Object source, Collection<T> original, Set<T> removed, List<T> added) {
    this.source = source;
    this.original = original;
    this.removed = removed;
    this.added = added;
  }

  /** Applies the difference to a part of the original that has every removed element. */
  public Stream<T> applyTo(Collection<T> part) {
    return Stream.concat(part.stream().filter(each -> !removed.contains(each)), added.stream());
  }

  @Override
  public Iterator<T> iterator() {
    return applyTo(original).iterator();
  }

  @Override
  public int size() {
    return original.size() - removed.size() + added.size();
  }
}
