/** Reading a store beside its writer, from another process. */
package dev.tegula.internal.follow;
