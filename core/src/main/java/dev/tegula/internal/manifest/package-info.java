/** The record of which runs make up the store. */
@NullMarked
package dev.tegula.internal.manifest;

import org.jspecify.annotations.NullMarked;
