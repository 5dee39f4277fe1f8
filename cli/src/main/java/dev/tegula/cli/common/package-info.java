/** What any subcommand may need. */
@NullMarked
package dev.tegula.cli.common;

import org.jspecify.annotations.NullMarked;
