/**
 * Storage that takes as long as a model of a drive says. Its figures are modelled, not measured.
 */
@NullMarked
package dev.tegula.cli.bench.device;

import org.jspecify.annotations.NullMarked;
