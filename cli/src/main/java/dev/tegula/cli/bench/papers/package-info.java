/** The experiments of {@code --papers}, which repeat each paper's own at a smaller scale. */
@NullMarked
package dev.tegula.cli.bench.papers;

import org.jspecify.annotations.NullMarked;
