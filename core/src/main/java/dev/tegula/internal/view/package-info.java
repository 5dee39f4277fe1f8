/** What readers see, and how it is kept alive for them. */
@NullMarked
package dev.tegula.internal.view;

import org.jspecify.annotations.NullMarked;
