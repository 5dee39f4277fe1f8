/** The vocabulary of options, and how given, stored and default values combine. */
package dev.tegula.internal.config;
