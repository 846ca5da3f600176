package dev.trellis.bench;

import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.RandomModels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times {@code step} beside a plain model, and {@code rates} beside R's msm. RSCRIPT names an Rscript that has msm and jsonlite. */
final class Time {
    private Time() {}

    private record Visit(String key, long time, double value) {}

    /** With a model file and a CSV of key, time and symbol, it times the fit as well. */
    static void run(Path scratch, List<String> files) throws Exception {
        Bench.row("Model", "Plain, ns", "With step, ns", "Cost");
        for (String shape : List.of("categorical:4", "categorical:16", "gaussian:16")) {
            double plain = perEvent("plain:" + shape);
            double step = perEvent("step:" + shape);
            Bench.row(shape, plain, step, step / plain);
        }
        Bench.row("Work with rates", "Trellis", "msm", "Ratio");
        decode(scratch);
        if (!files.isEmpty()) {
            Hmm start = ModelFiles.read(Path.of(files.get(0))).hmm();
            fit(scratch, start, read(Path.of(files.get(1)), start));
        }
    }

    private static double perEvent(String shape) throws Exception {
        return Library.jmh(TimeBenchmark.class, "decode", shape) / TimeBenchmark.EVENTS;
    }

    private static void decode(Path scratch) throws Exception {
        TimeBenchmark benchmark = TimeBenchmark.of("rates:gaussian:16");
        double own = perEvent(benchmark.shape);
        List<Visit> visits = IntStream.range(0, TimeBenchmark.EVENTS)
                .mapToObj(index -> new Visit("1", benchmark.times[index], benchmark.rows[index]))
                .toList();
        double msm = msm(scratch, "decode", benchmark.hmm, visits, benchmark.decode()) * 1e9 / TimeBenchmark.EVENTS;
        Bench.row("Decoding 16 states, ns an event", own, msm, Bench.ratio(msm / own));
    }

    private static List<Visit> read(Path file, Hmm hmm) throws IOException {
        return Files.readAllLines(file).stream()
                .skip(1)
                .map(line -> line.split(",", -1))
                .map(cells -> new Visit(
                        cells[0],
                        Long.parseLong(cells[1]),
                        hmm.fields().get(0).symbols().indexOf(cells[2])))
                .toList();
    }

    /** The best of five whole fits on one thread, each from the visits. */
    private static void fit(Path scratch, Hmm start, List<Visit> visits) throws IOException {
        ForkJoinPool oneThread = new ForkJoinPool(1);
        double own = Double.MAX_VALUE;
        double logLikelihood = 0;
        for (int run = 0; run < 5; run++) {
            long began = System.nanoTime();
            BaumWelch baumWelch = new BaumWelch(sequences(start, visits), oneThread);
            logLikelihood = baumWelch
                    .fit(start, BaumWelch.Stop.usual(baumWelch.events()))
                    .logLikelihood();
            own = Math.min(own, (System.nanoTime() - began) / 1e6);
        }
        double msm = msm(scratch, "fit", start, visits, logLikelihood) * 1e3;
        Bench.row("Fitting, ms", own, msm, Bench.ratio(msm / own));
    }

    private static List<ObservationSequence> sequences(Hmm hmm, List<Visit> visits) {
        Map<String, List<Visit>> byKey =
                visits.stream().collect(Collectors.groupingBy(Visit::key, LinkedHashMap::new, Collectors.toList()));
        return byKey.values().stream()
                .map(own -> hmm.sequence(
                        own.stream().map(visit -> new double[] {visit.value}).toArray(double[][]::new),
                        own.stream().mapToLong(Visit::time).toArray()))
                .toList();
    }

    /** Returns msm's seconds, and fails unless it comes to the same log-likelihood. */
    private static double msm(Path scratch, String work, Hmm hmm, List<Visit> visits, double logLikelihood)
            throws IOException {
        Path model = scratch.resolve("model.json");
        ModelFiles.write(RandomModels.model("bench", hmm), model);
        int first = hmm.fields().get(0).numeric() ? 0 : 1;
        List<String> lines = new ArrayList<>(List.of("key,time,value"));
        visits.forEach(visit ->
                lines.add(visit.key + "," + (double) visit.time / hmm.dynamics().unit() + "," + (visit.value + first)));
        Path events = Files.write(scratch.resolve("events.csv"), lines);
        String rscript = System.getenv().getOrDefault("RSCRIPT", "Rscript");
        double[] answer = Bench.lastNumbers(
                scratch,
                List.of(
                        "env",
                        "OMP_NUM_THREADS=1",
                        "OPENBLAS_NUM_THREADS=1",
                        rscript,
                        "src/bench/r/msm.R",
                        work,
                        model,
                        events));
        if (Math.abs(answer[1] - logLikelihood) > 0.05) {
            throw new IllegalStateException(
                    "msm's log-likelihood is " + answer[1] + ", and Trellis's " + logLikelihood);
        }
        return answer[0];
    }
}
