/** Blob files, which hold the large values that are kept out of the tree. */
package dev.tegula.internal.blob;
