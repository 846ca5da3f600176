/** The HTTP API and the dashboard. */
@NullMarked
package dev.trellis.service.web;

import org.jspecify.annotations.NullMarked;
