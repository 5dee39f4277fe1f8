package dev.tegula.zoned.volume;

/** How to rank the zones that could be cleaned, as the GearDB paper does for its baselines. */
public enum CleaningPolicy {
  /** The zone with the most dead data. */
  GREEDY {
    @Override
    double score(double live, long age) {
      return 1 - live;
    }
  },

  /**
   * The zone that frees the most space for the bytes copied, favouring zones with long-lived data.
   */
  COST_BENEFIT {
    @Override
    double score(double live, long age) {
      return (1 - live) * age / (1 + live);
    }
  };

  /**
   * Scores a zone by its live fraction and its age, which is the sum of its tables' levels. The
   * highest score is cleaned first.
   */
  abstract double score(double live, long age);
}
