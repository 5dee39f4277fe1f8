/** The command that runs db_bench's workloads. */
@NullMarked
package dev.tegula.cli.bench;

import org.jspecify.annotations.NullMarked;
