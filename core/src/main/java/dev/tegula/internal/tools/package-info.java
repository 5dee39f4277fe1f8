/** Checkpoint, verify, salvage and convert. */
package dev.tegula.internal.tools;
