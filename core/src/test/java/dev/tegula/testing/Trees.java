package dev.tegula.testing;

import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.spi.Tree;

/** Shows a store's tree to the tests of named modules, which cannot see {@link Stores}. */
public final class Trees {
  private Trees() {}

  public static Tree of(Store store) {
    return Stores.tree(store);
  }
}
