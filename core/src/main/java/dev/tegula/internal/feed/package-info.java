/** Reading commits back from the WAL, for change feeds. */
package dev.tegula.internal.feed;
