package dev.tegula.cli.bench;

import java.util.Locale;

/** The workloads of db_bench, and one mixture. Each checks what it reads. */
enum BenchWorkload {
  FILLSEQ,
  FILLRANDOM,
  OVERWRITE,
  READRANDOM,
  READMISSING,

  /** A random, even mix of gets and puts, with Zipfian keys. */
  MIXED,
  READSEQ,
  SEEKRANDOM,
  DELETERANDOM;

  boolean fills() {
    return this == FILLSEQ || this == FILLRANDOM;
  }

  boolean writes() {
    return fills() || this == OVERWRITE || this == MIXED || this == DELETERANDOM;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
