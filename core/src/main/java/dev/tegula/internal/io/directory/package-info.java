/** Storage in a directory of a file system. No other package touches files. */
package dev.tegula.internal.io.directory;
