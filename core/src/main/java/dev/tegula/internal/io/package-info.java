/** What all files share: names, format headers, checksummed records and damage reports. */
@NullMarked
package dev.tegula.internal.io;

import org.jspecify.annotations.NullMarked;
