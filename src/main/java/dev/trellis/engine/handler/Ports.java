package dev.trellis.engine.handler;

import dev.trellis.engine.learn.ShardExchange;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.KeyedStore;

/** A handler's only access to state, timers, other partitions and output. */
public record Ports(KeyedStore store, Deadlines deadlines, ShardExchange exchange, ResultSink results) {}
