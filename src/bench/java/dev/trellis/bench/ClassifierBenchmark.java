package dev.trellis.bench;

import com.yahoo.labs.samoa.instances.Attribute;
import com.yahoo.labs.samoa.instances.DenseInstance;
import com.yahoo.labs.samoa.instances.Instance;
import com.yahoo.labs.samoa.instances.Instances;
import com.yahoo.labs.samoa.instances.InstancesHeader;
import dev.trellis.classifier.Classifier;
import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.internal.bayes.Example;
import dev.trellis.support.RandomModels;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import moa.classifiers.bayes.NaiveBayes;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Predicts and then learns each of the same Gaussian events. */
@State(Scope.Thread)
public class ClassifierBenchmark {
    static final int EVENTS = 10_000;

    /** The numbers in an event, and the classes. */
    @Param("8:2")
    public String shape;

    private final Example[] examples = new Example[EVENTS];
    private final String[] labels = new String[EVENTS];
    private final Instance[] instances = new Instance[EVENTS];
    private Design design;
    private InstancesHeader header;

    @Setup
    public void setUp() {
        String[] parts = shape.split(":", 2);
        List<String> fields = RandomModels.names("x", Integer.parseInt(parts[0]));
        List<String> classes = RandomModels.names("c", Integer.parseInt(parts[1]));
        design = Design.naive(new Input(Input.Type.GAUSSIAN, fields));
        header = new InstancesHeader(new Instances(
                "bench",
                Stream.concat(fields.stream().map(Attribute::new), Stream.of(new Attribute("label", classes)))
                        .toList(),
                0));
        header.setClassIndex(fields.size());
        RandomGenerator random = new SplittableRandom(1);
        double[][] means = RandomModels.rows(
                classes.size(), () -> random.doubles(fields.size(), -1, 1).toArray());
        for (int i = 0; i < EVENTS; i++) {
            int label = random.nextInt(classes.size());
            double[] values = Arrays.stream(means[label])
                    .map(mean -> mean + random.nextGaussian())
                    .toArray();
            examples[i] = Example.of(values);
            labels[i] = classes.get(label);
            instances[i] = new DenseInstance(
                    1,
                    DoubleStream.concat(Arrays.stream(values), DoubleStream.of(label))
                            .toArray());
            instances[i].setDataset(header);
        }
    }

    @Benchmark
    public void trellis(Blackhole results) {
        Classifier classifier = new Classifier(design);
        for (int i = 0; i < EVENTS; i++) {
            results.consume(classifier.predict(examples[i]));
            classifier.learn(examples[i], labels[i]);
        }
    }

    @Benchmark
    public void moa(Blackhole results) {
        NaiveBayes classifier = new NaiveBayes();
        classifier.setModelContext(header);
        classifier.resetLearning();
        for (Instance instance : instances) {
            results.consume(classifier.getVotesForInstance(instance));
            classifier.trainOnInstance(instance);
        }
    }
}
