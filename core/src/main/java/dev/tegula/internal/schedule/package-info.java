/** When background jobs run, and what happens when they fail. It knows no kind of job. */
@NullMarked
package dev.tegula.internal.schedule;

import org.jspecify.annotations.NullMarked;
