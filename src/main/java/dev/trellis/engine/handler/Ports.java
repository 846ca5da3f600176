package dev.trellis.engine.handler;

import dev.trellis.engine.learn.ShardExchange;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.KeyedStore;

/** All that a handler can reach. */
public record Ports(KeyedStore store, Deadlines deadlines, ShardExchange exchange, ResultSink results) {}
