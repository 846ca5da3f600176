/** One running instance: its start, its inputs and its health. */
@NullMarked
package dev.trellis.service;

import org.jspecify.annotations.NullMarked;
