package dev.tegula.compaction;

import dev.tegula.spi.Plan;
import dev.tegula.spi.Waste;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What is known of the garbage in each leaf of a {@link Trie}, and when to look again. */
final class Samples {
  /** A leaf is sampled again only once it has grown by this share. */
  private static final double STEP = 0.025;

  private record Name(int level, long prefix) {
    Name(Container container) {
      this(container.level(), container.prefix());
    }
  }

  /** A leaf's size, with its share of all above it. */
  private record Size(double bytes, double entries) {
    Size(Trie trie, Container leaf) {
      this(
          trie.withInherited(leaf, Container::bytes), trie.withInherited(leaf, Container::entries));
    }

    /** Returns the share of this that came after an earlier size. Any of it may hide as much. */
    double growthSince(Size earlier) {
      return Math.max(1 - earlier.bytes / bytes, 1 - earlier.entries / entries);
    }
  }

  private record Question(Plan.Sample sample, long version, Size size) {}

  private record Answer(Question question, Waste waste) {}

  private final double limit;
  private final Map<Name, Question> asked = new HashMap<>();
  private final Map<Name, Answer> answers = new HashMap<>();

  /** Keeps track of whether leaves, with what is above them, have more than this dead share. */
  Samples(double limit) {
    this.limit = limit;
  }

  Plan ask(Trie trie, Container leaf) {
    Plan.Sample sample = new Plan.Sample(leaf.pile());
    asked.put(new Name(leaf), new Question(sample, leaf.version(), new Size(trie, leaf)));
    return sample;
  }

  void answer(Plan.Sample sample, Waste waste) {
    asked.forEach(
        (name, question) -> {
          if (question.sample.equals(sample)) {
            answers.put(name, new Answer(question, waste));
          }
        });
  }

  /** Returns the waste in a leaf, if it was sampled as it is now. */
  Optional<Waste> current(Container leaf) {
    return Optional.ofNullable(answers.get(new Name(leaf)))
        .filter(answer -> answer.question.version == leaf.version())
        .map(Answer::waste);
  }

  /** Returns whether a leaf is over the limit, or could be by now. */
  boolean isSuspect(Trie trie, Container leaf) {
    Answer answer = answers.get(new Name(leaf));
    if (answer == null || answer.waste.total() >= limit) {
      return true;
    }
    double growth = new Size(trie, leaf).growthSince(answer.question.size);
    return growth >= STEP && answer.waste.total() + growth >= limit;
  }

  /** Drops what was known of a leaf that is about to be rewritten. */
  void forget(Container leaf) {
    asked.remove(new Name(leaf));
    answers.remove(new Name(leaf));
  }

  /** Drops the samples that called for work above the leaves, which is about to be done. */
  void forgetExcesses() {
    answers.values().removeIf(answer -> answer.waste.total() >= limit);
  }
}
