/** Gets, scans and snapshots, and the read state that they pin. */
@NullMarked
package dev.tegula.internal.read;

import org.jspecify.annotations.NullMarked;
