/** Runs YCSB on Tegula. Start at {@link dev.tegula.ycsb.TegulaClient}. */
@NullMarked
package dev.tegula.ycsb;

import org.jspecify.annotations.NullMarked;
