/** Versions of the tree, the edits between them, and the manifest that records those. */
@NullMarked
package dev.tegula.internal.version;

import org.jspecify.annotations.NullMarked;
