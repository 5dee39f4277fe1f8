/** Incremental backups in a directory of any file system. */
package dev.tegula.internal.backup;
