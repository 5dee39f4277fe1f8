package dev.tegula.spi;

/**
 * An immutable, sorted batch of entries on storage: the unit that plans are made of.
 *
 * @param id unique in the store, and higher for runs begun later
 * @param bytes the size on storage
 * @param span its first and last keys
 * @param keys how many distinct keys it holds
 * @param entries how many versions it holds, which exceeds {@code keys} when snapshots kept some
 * @param tombstones how many of the entries are deletions
 * @param oldestSequence the sequence number of its earliest write
 * @param newestSequence the sequence number of its latest write
 */
public record Run(
    long id,
    long bytes,
    Span span,
    long keys,
    long entries,
    long tombstones,
    long oldestSequence,
    long newestSequence) {}
