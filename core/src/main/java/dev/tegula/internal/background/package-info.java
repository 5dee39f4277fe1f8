/** Flushes, compactions and clean-up: when they run, and what happens when they fail. */
@NullMarked
package dev.tegula.internal.background;

import org.jspecify.annotations.NullMarked;
