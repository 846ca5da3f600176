/** The models topic, and the models in service. */
@NullMarked
package dev.trellis.service.models;

import org.jspecify.annotations.NullMarked;
