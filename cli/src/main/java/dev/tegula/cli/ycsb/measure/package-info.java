/** What runs inside a phase's JVM, around the YCSB client, to measure any binding alike. */
@NullMarked
package dev.tegula.cli.ycsb.measure;

import org.jspecify.annotations.NullMarked;
