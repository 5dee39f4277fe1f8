/** Compressing blocks, and caching those that have been decoded. */
@NullMarked
package dev.tegula.internal.compression;

import org.jspecify.annotations.NullMarked;
