/** The three kinds of zoned storage, as the engine finds them. */
@NullMarked
package dev.tegula.zoned.provider;

import org.jspecify.annotations.NullMarked;
