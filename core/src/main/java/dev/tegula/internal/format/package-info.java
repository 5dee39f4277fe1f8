/** What all files share: names, format stamps, checksummed records and reports of damage. */
@NullMarked
package dev.tegula.internal.format;

import org.jspecify.annotations.NullMarked;
