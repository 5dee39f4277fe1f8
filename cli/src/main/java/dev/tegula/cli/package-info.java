/** The {@code tegula} command. Each subcommand has a package below this one. */
@NullMarked
package dev.tegula.cli;

import org.jspecify.annotations.NullMarked;
