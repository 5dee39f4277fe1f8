/** Results as a table of text, or as a page of charts. */
@NullMarked
package dev.tegula.cli.report;

import org.jspecify.annotations.NullMarked;
