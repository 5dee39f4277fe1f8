/** Checkpoint, verify, salvage and convert. */
@NullMarked
package dev.tegula.internal.tools;

import org.jspecify.annotations.NullMarked;
