package dev.tegula.internal.table.hashed;

import dev.tegula.CorruptionException;

/** Told of a bucket or an item that a cursor cannot read. If it returns, the cursor goes on. */
interface DamageHandler {
  void handle(int part, CorruptionException damage);
}
