/** What all files share: names, format headers, checksummed records and damage reports. */
package dev.tegula.internal.io;
