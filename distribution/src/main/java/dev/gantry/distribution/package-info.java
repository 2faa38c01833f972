/** Internal. The last step of building the archive. It uses no other package. */
@NullMarked
package dev.gantry.distribution;

import org.jspecify.annotations.NullMarked;
