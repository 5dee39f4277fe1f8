/** Opening a store, wiring its parts together, and closing it. */
package dev.tegula.internal.engine;
