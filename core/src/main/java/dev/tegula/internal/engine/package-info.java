/** Opening a store, wiring its parts together, and closing it. */
@NullMarked
package dev.tegula.internal.engine;

import org.jspecify.annotations.NullMarked;
