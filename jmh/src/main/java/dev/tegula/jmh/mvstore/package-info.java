/** H2's MVStore as a peer. */
@NullMarked
package dev.tegula.jmh.mvstore;

import org.jspecify.annotations.NullMarked;
