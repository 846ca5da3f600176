/** Clients that write and read a service's topics. */
@NullMarked
package dev.trellis.service.client;

import org.jspecify.annotations.NullMarked;
