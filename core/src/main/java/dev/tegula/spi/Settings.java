package dev.tegula.spi;

/** The options in effect for one store. */
public interface Settings {
  /**
   * Returns the value that was given, or else stored, or else the strategy's default, or else the
   * setting's.
   */
  <T> T get(Setting<T> setting);
}
