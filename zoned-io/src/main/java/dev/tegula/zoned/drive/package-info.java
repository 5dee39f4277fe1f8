/** Real zoned drives, through Linux's zone ioctls or through libzbc. */
@NullMarked
package dev.tegula.zoned.drive;

import org.jspecify.annotations.NullMarked;
