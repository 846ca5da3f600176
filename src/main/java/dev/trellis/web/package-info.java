/** HTTP: health, metrics, key look-ups and the dashboard. */
@NullMarked
package dev.trellis.web;

import org.jspecify.annotations.NullMarked;
