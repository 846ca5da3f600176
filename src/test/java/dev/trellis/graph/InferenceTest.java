package dev.trellis.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.classifier.Classifier;
import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.bayes.Example;
import dev.trellis.support.RandomModels;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class InferenceTest {
    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    private static List<FactorGraph.Variable> variables(IntStream states) {
        AtomicInteger number = new AtomicInteger();
        return states.mapToObj(count ->
                        new FactorGraph.Variable("v" + number.getAndIncrement(), RandomModels.names("s", count)))
                .toList();
    }

    private static Factor factor(double[][] rows, int... scope) {
        return new Factor(
                scope,
                Stream.of(rows).flatMapToDouble(Arrays::stream).map(Math::log).toArray());
    }

    /** Seven variables, each with up to so many earlier ones in its factor. */
    private static FactorGraph random(boolean directed, int links, double zeros, RandomGenerator random) {
        FactorGraph shape = new FactorGraph(variables(random.ints(7, 2, 4)), List.of(), directed);
        return new FactorGraph(
                shape.variables(),
                IntStream.range(0, 7)
                        .mapToObj(child -> {
                            int[] scope = IntStream.concat(
                                            child == 0
                                                    ? IntStream.empty()
                                                    : random.ints(random.nextInt(links + 1), 0, child)
                                                            .distinct(),
                                            IntStream.of(child))
                                    .toArray();
                            return factor(
                                    RandomModels.rows((int) shape.cells(scope) / shape.states(child), () -> {
                                        double scale = directed ? 1 : random.nextDouble(0.1, 9);
                                        return Arrays.stream(
                                                        RandomModels.distribution(shape.states(child), zeros, random))
                                                .map(p -> p * scale)
                                                .toArray();
                                    }),
                                    scope);
                        })
                        .toList(),
                directed);
    }

    private static List<int[]> assignments(FactorGraph graph, int[] evidence) {
        int[] all = IntStream.range(0, graph.size()).toArray();
        return IntStream.range(0, (int) graph.cells(all))
                .mapToObj(code -> Arrays.stream(all)
                        .map(v -> code / graph.stride(all, v) % graph.states(v))
                        .toArray())
                .filter(states -> Arrays.stream(all).allMatch(v -> evidence[v] < 0 || evidence[v] == states[v]))
                .toList();
    }

    private static double weight(FactorGraph graph, int[] states) {
        return Math.exp(graph.factors().stream()
                .mapToDouble(factor -> factor.logs()[
                        Arrays.stream(factor.scope()).reduce(0, (cell, v) -> cell * graph.states(v) + states[v])])
                .sum());
    }

    private static void assertMatchesEnumeration(
            FactorGraph graph, Method method, double tolerance, RandomGenerator random) {
        int[] evidence = IntStream.range(0, 7)
                .map(v -> random.nextInt(3) == 0 ? random.nextInt(graph.states(v)) : -1)
                .toArray();
        int[] query = random.ints(4, 0, 7).toArray();
        List<int[]> allowed = assignments(graph, evidence);
        double total =
                allowed.stream().mapToDouble(states -> weight(graph, states)).sum();
        Answer answer = method.solver().answer(evidence, query, true);
        assertThat(answer == null).isEqualTo(total == 0);
        if (answer != null) {
            assertThat(answer.converged()).isTrue();
            assertThat(answer.logEvidence())
                    .isCloseTo(
                            Math.log(total
                                    / assignments(graph, graph.noEvidence()).stream()
                                            .mapToDouble(states -> weight(graph, states))
                                            .sum()),
                            within(tolerance));
            assertThat(weight(graph, answer.assignment())
                            / allowed.stream()
                                    .mapToDouble(states -> weight(graph, states))
                                    .max()
                                    .orElseThrow())
                    .isCloseTo(1, within(tolerance));
            for (int i = 0; i < query.length; i++) {
                double[] marginal = new double[graph.states(query[i])];
                for (int[] states : allowed) {
                    marginal[states[query[i]]] += weight(graph, states) / total;
                }
                assertThat(answer.marginals()[i]).containsExactly(marginal, within(tolerance));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theJunctionTreeMatchesEnumeration(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        FactorGraph graph = random(seed % 2 == 0, 3, seed % 3 * 0.2, random);
        assertMatchesEnumeration(graph, Method.of(graph), 1e-10, random);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void loopyPropagationIsExactOnTrees(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        FactorGraph graph = random(seed % 2 == 0, 1, seed % 3 * 0.2, random);
        assertMatchesEnumeration(graph, new LoopyPropagation(graph), 1e-6, random);
    }

    private static FactorGraph grid(int side, double coupling) {
        double[][] link = {{coupling, 1}, {1, coupling}};
        return new FactorGraph(
                variables(IntStream.range(0, side * side).map(v -> 2)),
                IntStream.range(0, side * side)
                        .boxed()
                        .flatMap(v -> Stream.of(
                                factor(new double[][] {{1, 1 + v % 3}}, v),
                                v % side > 0 ? factor(link, v - 1, v) : null,
                                v >= side ? factor(link, v - side, v) : null))
                        .filter(Objects::nonNull)
                        .toList(),
                false);
    }

    @Test
    void aGridTooWideForATreeGetsLoopyPropagationWhichIsCloseOnANarrowOne() {
        assertThat(Method.of(grid(30, 1.2)).exact()).isFalse();
        FactorGraph narrow = grid(6, 1.2);
        int[] evidence = narrow.noEvidence();
        evidence[8] = 0;
        assertThat(new LoopyPropagation(narrow)
                        .solver()
                        .answer(evidence, new int[] {14}, false)
                        .marginals()[0])
                .containsExactly(
                        Method.of(narrow)
                                .solver()
                                .answer(evidence, new int[] {14}, false)
                                .marginals()[0],
                        within(1e-3));
    }

    @Test
    void naiveBayesAsANetworkAgreesWithTheClassifierOnMoreFieldsThanADoubleCanBear() {
        int fields = 1201;
        List<String> names = RandomModels.names("f", fields);
        Classifier classifier = new Classifier(Design.naive(new Input(Input.Type.BERNOULLI, names)));
        IntStream.range(0, 6)
                .forEach(i -> classifier.learn(
                        Example.of(
                                DoubleStream.generate(() -> i % 2).limit(fields).toArray()),
                        "s" + i % 2));
        FactorGraph graph = new FactorGraph(
                variables(IntStream.rangeClosed(0, fields).map(v -> 2)),
                IntStream.rangeClosed(0, fields)
                        .mapToObj(v -> v == fields
                                ? factor(new double[][] {{0.5, 0.5}}, v)
                                : factor(new double[][] {{0.8, 0.2}, {0.2, 0.8}}, fields, v))
                        .toList(),
                true);
        int[] evidence = IntStream.rangeClosed(0, fields)
                .map(v -> v == fields ? -1 : v < 600 ? 0 : 1)
                .toArray();
        assertThat(Method.of(graph)
                        .solver()
                        .answer(evidence, new int[] {fields}, false)
                        .marginals()[0])
                .containsExactly(new double[] {0.2, 0.8}, within(1e-9))
                .containsExactly(
                        classifier
                                .predict(Example.of(Arrays.stream(evidence, 0, fields)
                                        .asDoubleStream()
                                        .toArray()))
                                .probabilities()
                                .values(),
                        within(1e-9));
    }

    @Test
    void anHmmAsANetworkAgreesWithTheDecoder() {
        int steps = 400;
        Hmm hmm = RandomModels.standard("categorical", 4);
        double[] symbols = RandomModels.events(hmm, steps, 1);
        FactorGraph graph = new FactorGraph(
                variables(IntStream.range(0, 2 * steps).map(v -> v < steps ? 4 : RandomModels.SYMBOLS)),
                IntStream.range(0, 2 * steps)
                        .mapToObj(v -> v == 0
                                ? factor(new double[][] {hmm.start()}, 0)
                                : v < steps
                                        ? factor(hmm.transitions(), v - 1, v)
                                        : factor(hmm.features().get(0).table("probabilities"), v - steps, v))
                        .toList(),
                true);
        Answer answer = Method.of(graph)
                .solver()
                .answer(
                        IntStream.range(0, 2 * steps)
                                .map(v -> v < steps ? -1 : (int) symbols[v - steps])
                                .toArray(),
                        new int[] {steps - 1},
                        true);
        Decoder decoder = hmm.decoder();
        IntStream.range(0, steps).forEach(t -> decoder.observe(symbols, t, t));
        assertThat(answer.logEvidence()).isCloseTo(decoder.logLikelihood(), within(1e-8));
        assertThat(answer.marginals()[0])
                .containsExactly(
                        IntStream.range(0, 4).mapToDouble(decoder::probability).toArray(), within(1e-10));
        assertThat(Math.log(weight(
                                new FactorGraph(
                                        graph.variables(), graph.factors().subList(0, 1), true),
                                answer.assignment()))
                        + graph.factors().stream()
                                .skip(1)
                                .mapToDouble(factor -> Math.log(weight(
                                        new FactorGraph(graph.variables(), List.of(factor), true),
                                        answer.assignment())))
                                .sum())
                .isCloseTo(decoder.pathLogProbability(), within(1e-8));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void separationAgreesWithTheNumbers(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        FactorGraph graph = random(seed % 3 > 0, 2, 0, random);
        int[] picked = random.ints(0, 7).distinct().limit(2 + seed % 4).toArray();
        Set<Integer> given = Arrays.stream(picked).skip(2).boxed().collect(Collectors.toSet());
        int[] evidence = graph.noEvidence();
        given.forEach(v -> evidence[v] = 0);
        Method.Solver solver = Method.of(graph).solver();
        double[] shifts = IntStream.range(0, 2)
                .mapToDouble(state -> {
                    evidence[picked[0]] = state;
                    return Math.log(solver.answer(evidence, new int[] {picked[1]}, false)
                            .marginals()[0][0]);
                })
                .toArray();
        List<Integer> path = Separation.openPath(graph, Set.of(picked[0]), Set.of(picked[1]), given);
        assertThat(path.isEmpty()).isEqualTo(Math.abs(shifts[0] - shifts[1]) < 1e-12);
        assertThat(path).doesNotHaveDuplicates();
        IntStream.range(1, path.size())
                .forEach(i -> assertThat(graph.edges())
                        .anyMatch(edge -> Set.of(edge[0], edge[1]).equals(Set.of(path.get(i - 1), path.get(i)))));
    }
}
