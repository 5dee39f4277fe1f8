/** Commands that work on one store or device. */
@NullMarked
package dev.tegula.cli.store;

import org.jspecify.annotations.NullMarked;
