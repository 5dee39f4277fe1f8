/** {@code tegula ycsb}: plans the phases, runs each in a JVM of its own, and reports. */
@NullMarked
package dev.tegula.cli.ycsb;

import org.jspecify.annotations.NullMarked;
