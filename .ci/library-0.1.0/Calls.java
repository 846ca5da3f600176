import dev.trellis.classifier.Classifier;
import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.event.UserError;
import dev.trellis.graph.Answer;
import dev.trellis.graph.Bitmap;
import dev.trellis.graph.FactorGraph;
import dev.trellis.graph.Ising;
import dev.trellis.graph.Separation;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Segment;
import dev.trellis.hmm.Simulator;
import dev.trellis.hmm.Workspace;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.model.NetworkDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The calls in the table of 0.1.0's docs/library.md, written against that release. Do not adapt it to a later one. */
class Calls {
    public static void main(String[] arguments) throws Exception {
        Model boxes = ModelFiles.read(Path.of("examples/boxes.yaml"));
        Path copy = Path.of(arguments[0], "boxes.yaml");
        ModelFiles.write(boxes, copy);
        check("write and parse", ModelFiles.parse(Files.readString(copy)).version().equals(boxes.version()));
        try {
            ModelFiles.parse("name: nothing");
            check("a fault", false);
        } catch (UserError fault) {
            check("a fault", fault.getMessage().contains("kind"));
        }
        decode(boxes.hmm());
        simulate(boxes.hmm());
        classify();
        query();
        byte[] speck = {1, 1, 1, 1, 0, 1, 1, 1, 1};
        check("cut", new Ising(1, 2.1, 0).cut(new Bitmap(3, 3, speck)).pixels()[4] == 1);
    }

    static void decode(Hmm hmm) {
        Decoder decoder = hmm.decoder();
        decoder.observe(Map.of("colour", "red"));
        check("state", decoder.state() == 2 && near(decoder.probability(2), 0.28 / 0.54));
        List<Segment> path = new ArrayList<>(decoder.decided());
        Decoder restored = Decoder.restore(decoder.save(), hmm);
        restored.observe(Map.of("colour", "white"));
        restored.observe(Map.of("colour", "red"));
        check("logLikelihood", near(restored.logLikelihood(), Math.log(0.130218)));
        path.addAll(restored.finish());
        check("finish", path.stream().allMatch(run -> run.state() == 2) && path.get(path.size() - 1).to() == 2);
    }

    static void simulate(Hmm hmm) {
        Simulator simulator = new Simulator(hmm, 1, 7);
        Decoder decoder = new Decoder(new Workspace(hmm));
        double[] rows = new double[10];
        for (int at = 0; at < rows.length; at++) {
            simulator.next(0, rows, at);
            check("observe on arrays", decoder.observe(rows, at, at));
        }
    }

    static void classify() {
        Classifier fruit = new Classifier(Design.naive(new Input(Input.Type.CATEGORICAL, List.of("colour"))));
        fruit.learn(Map.of("colour", "red"), "apple");
        fruit.learn(Map.of("colour", "yellow"), "banana");
        check("predict", "apple".equals(fruit.predict(Map.of("colour", "red")).predicted()));
        check("logJoint", near(fruit.logJoint(Map.of("colour", "red"), "apple"), Math.log(1.0 / 3)));
        Classifier payments =
                ((ClassifierDefinition) ModelFiles.read(Path.of("examples/payments.yaml")).definition()).classifier();
        check("classifier", payments.predict(Map.of("channel", "web")).predicted() == null);
    }

    static void query() {
        NetworkDefinition pump = (NetworkDefinition) ModelFiles.read(Path.of("examples/pump-faults.yaml")).definition();
        int bearing = pump.variable("bearing");
        int vibration = pump.variable("vibration");
        int[] evidence = new int[8];
        Arrays.fill(evidence, FactorGraph.UNOBSERVED);
        evidence[vibration] = 1;
        Answer answer = pump.method().solver().answer(evidence, new int[] {bearing}, false);
        check("answer", near(answer.marginals()[0][1], 0.03 * 0.85 / (0.03 * 0.85 + 0.97 * 0.03)));
        check("openPath", Separation.openPath(pump.graph(), Set.of(bearing), Set.of(vibration), Set.of()).size() == 2);
    }

    static boolean near(double actual, double expected) {
        return Math.abs(actual - expected) < 1e-9;
    }

    static void check(String what, boolean holds) {
        if (!holds) {
            throw new AssertionError(what);
        }
    }
}
