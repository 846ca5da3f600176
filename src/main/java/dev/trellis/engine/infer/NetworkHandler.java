package dev.trellis.engine.infer;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.EachEvent;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Distribution;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.graph.Answer;
import dev.trellis.graph.FactorGraph;
import dev.trellis.graph.Method;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.model.Model;
import dev.trellis.model.NetworkDefinition;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes each event as evidence, and publishes what it implies. It keeps nothing. */
public final class NetworkHandler implements Handler {
    private final DeployedModel deployed;
    private final NetworkDefinition network;
    private final ResultSink results;
    private final ModelMonitor monitor;
    private final RowReader reader;
    private final Method.Solver solver;
    private final int[] query;

    public NetworkHandler(DeployedModel deployed, NetworkDefinition network, ResultSink results) {
        this.deployed = deployed;
        this.network = network;
        this.results = results;
        monitor = results.monitor(deployed.name());
        reader = new RowReader(network.fields());
        solver = network.method().solver();
        query = network.queried();
    }

    @Override
    public void observe(Arrival arrival, Observation observation) {
        EachEvent.requireAffordable(observation, deployed);
        EachEvent.of(arrival, observation, deployed, results, (event, origin) -> infer(arrival.key(), event, origin));
    }

    private void infer(@Nullable String key, Event event, Origin origin) {
        Row row = reader.read(event.values());
        int[] evidence = new int[row.numbers().length];
        Arrays.setAll(
                evidence,
                variable ->
                        Double.isNaN(row.numbers()[variable]) ? FactorGraph.UNOBSERVED : (int) row.numbers()[variable]);
        Answer answer = solver.answer(evidence, query, network.mostProbable());
        if (answer == null) {
            throw new BadEvent(Reason.IMPOSSIBLE, "the network gives this evidence probability zero");
        }
        Map<String, Distribution> marginals = new LinkedHashMap<>();
        for (int i = 0; i < query.length; i++) {
            FactorGraph.Variable variable = network.graph().variables().get(query[i]);
            marginals.put(variable.name(), new Distribution(variable.states(), answer.marginals()[i]));
        }
        monitor.applied(row.ignored().size());
        results.publish(new Result.Inference(
                deployed.subject(key),
                event.id(),
                event.timeOr(origin.timestamp()),
                marginals,
                answer.logEvidence(),
                network.method().exact(),
                answer.converged(),
                answer.assignment() == null ? null : named(answer.assignment()),
                row.ignored(),
                null));
    }

    private Map<String, String> named(int[] assignment) {
        Map<String, String> named = new LinkedHashMap<>();
        for (int i = 0; i < assignment.length; i++) {
            FactorGraph.Variable variable = network.graph().variables().get(i);
            named.put(variable.name(), variable.states().get(assignment[i]));
        }
        return named;
    }

    @Override
    public Model learned() {
        return deployed.model();
    }
}
