/** Versions of the tree, the edits between them, and the manifest that records those. */
package dev.tegula.internal.version;
