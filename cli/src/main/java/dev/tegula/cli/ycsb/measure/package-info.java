/**
 * The classes that wrap the YCSB client in a phase's JVM, so that every binding is measured in the
 * same way.
 */
@NullMarked
package dev.tegula.cli.ycsb.measure;

import org.jspecify.annotations.NullMarked;
