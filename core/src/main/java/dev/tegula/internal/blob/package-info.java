/** Blob files, which hold the large values that are kept out of the tree. */
@NullMarked
package dev.tegula.internal.blob;

import org.jspecify.annotations.NullMarked;
