package dev.tegula.spi;

/** The options in effect for one store. */
public interface Settings {
  /**
   * Returns the first of: the caller's value, the persisted one, the strategy's default and the
   * setting's default.
   */
  <T> T get(Setting<T> setting);
}
