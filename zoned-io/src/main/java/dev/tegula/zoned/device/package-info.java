/** What zoned storage needs of a device, whichever back end drives it. */
@NullMarked
package dev.tegula.zoned.device;

import org.jspecify.annotations.NullMarked;
