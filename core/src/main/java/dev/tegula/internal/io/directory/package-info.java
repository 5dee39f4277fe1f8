/** Storage in a directory of a file system. No other package touches files. */
@NullMarked
package dev.tegula.internal.io.directory;

import org.jspecify.annotations.NullMarked;
