/** The write path: from a batch to the log, the memtable and visibility. */
@NullMarked
package dev.tegula.internal.commit;

import org.jspecify.annotations.NullMarked;
