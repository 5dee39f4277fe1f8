/** When background jobs run, and what happens when they fail. It knows no kind of job. */
package dev.tegula.internal.schedule;
