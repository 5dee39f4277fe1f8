/**
 * The native functions that the drives call. This is not API. It is exported only because jnr-ffi
 * implements these interfaces in an unnamed module, which a qualified export cannot name.
 */
@NullMarked
package dev.tegula.zoned.drive.ffi;

import org.jspecify.annotations.NullMarked;
