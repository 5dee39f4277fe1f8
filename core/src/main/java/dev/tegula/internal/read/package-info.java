/** Gets, scans and snapshots, and the read state that they pin. */
package dev.tegula.internal.read;
