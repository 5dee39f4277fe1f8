/** Background threads, behind an interface that tests can replace. */
@NullMarked
package dev.tegula.internal.threads;

import org.jspecify.annotations.NullMarked;
