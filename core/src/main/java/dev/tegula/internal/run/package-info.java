/** What the table formats have in common. */
@NullMarked
package dev.tegula.internal.run;

import org.jspecify.annotations.NullMarked;
