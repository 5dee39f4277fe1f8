package dev.tegula.internal.keyspace;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.MergeOperator;
import java.util.List;
import java.util.Map;

/** The rule for changing a keyspace's merger: none of the old one's operands may be left. */
public final class MergerChange {
  private MergerChange() {}

  /** Returns whether new options would give existing operands another meaning. */
  public static boolean isMadeBy(Map<String, String> kept, Config after) {
    String before = kept.getOrDefault(OptionKeys.MERGER.key(), MergeOperator.NONE.name);
    return !List.of(MergeOperator.NONE.name, MergeOperator.UNKNOWN, after.get(OptionKeys.MERGER))
        .contains(before);
  }

  /**
   * Throws if a follower, which cannot know what operands are yet to come, has been given another
   * merger than its store's.
   */
  public static void requireSame(Map<String, String> kept, Config given) {
    checkArgument(
        !isMadeBy(kept, given),
        "The store has the merger %s, which a follower cannot change. Leave merger unset.",
        kept.get(OptionKeys.MERGER.key()));
  }

  /** Throws if the keyspace, which the message calls {@code subject}, has operands. */
  public static void check(String subject, Map<String, String> kept, boolean hasOperands) {
    checkArgument(
        !hasOperands,
        "%s has operands of the merger %s, so the merger cannot be changed. First call compact() with that merger set and no snapshot open.",
        subject,
        kept.get(OptionKeys.MERGER.key()));
  }
}
