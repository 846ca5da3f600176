package dev.trellis;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import dev.trellis.internal.Internal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** From the ground up. A package imports only from floors below its own. */
    private static final List<List<String>> FLOORS = List.of(
            List.of("internal", "internal.math", "internal.codec", "internal.text", "internal.field", "event"),
            List.of("internal.statistics", "internal.format"),
            List.of("internal.family", "internal.input"),
            List.of("feature"),
            List.of("hmm", "internal.hmm", "classifier", "internal.bayes", "graph"),
            List.of("internal.anomaly"),
            List.of("model", "internal.train"),
            List.of("hmm.train"),
            List.of("engine.event"),
            List.of("engine.state"),
            List.of("engine.learn"),
            List.of("engine.handler"),
            List.of("engine.sequence", "engine.classify", "engine.infer"),
            List.of("engine"),
            List.of("avro"),
            List.of("service.wire", "service.task"),
            List.of("files", "service.cluster", "kafka"),
            List.of("files.read", "service.models"),
            List.of("files.run", "service.metrics"),
            List.of("service.topology", "files.evaluate"),
            List.of("service.client"),
            List.of("service"),
            List.of("service.web", "service.broker", "demo"),
            List.of("cli"));

    /** Packages of one floor that are two sides of one thing, the public and the internal, and so may import each other. */
    private static final List<List<String>> PAIRED =
            List.of(FLOORS.get(0), List.of("hmm", "internal.hmm"), List.of("classifier", "internal.bayes"));

    private static final int LIBRARY_FLOORS = 14;
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.trellis");

    private static String[] packages(Stream<String> names) {
        return names.map(name -> "dev.trellis." + name).toArray(String[]::new);
    }

    @Test
    void everyPackageHasAFloor() {
        assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
                .containsExactlyInAnyOrder(packages(FLOORS.stream().flatMap(List::stream)));
    }

    @Test
    void aPackageImportsOnlyFromFloorsBelowItsOwn() {
        for (int floor = 0; floor < FLOORS.size() - 1; floor++) {
            for (String name : FLOORS.get(floor)) {
                ArchRuleDefinition.noClasses()
                        .that()
                        .resideInAPackage("dev.trellis." + name)
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(packages(FLOORS.stream()
                                .skip(floor)
                                .flatMap(List::stream)
                                .filter(other -> !other.equals(name)
                                        && PAIRED.stream().noneMatch(pair -> pair.containsAll(List.of(name, other))))))
                        .check(CLASSES);
            }
        }
    }

    @Test
    void theLibraryNeedsNoOptionalDependency() {
        ArchRuleDefinition.classes()
                .that()
                .resideInAnyPackage(
                        packages(FLOORS.stream().limit(LIBRARY_FLOORS).flatMap(List::stream)))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "",
                        "dev.trellis..",
                        "java..",
                        "jdk.incubator.vector",
                        "org.jspecify..",
                        "org.slf4j",
                        "com.fasterxml.jackson.core..",
                        "org.snakeyaml.engine..",
                        "org.hipparchus..",
                        "org.jgrapht..",
                        "it.unimi.dsi.fastutil..")
                .check(CLASSES);
    }

    private static List<JavaClass> api() {
        List<String> packages = List.of(
                packages(Stream.of("event", "feature", "hmm", "hmm.train", "classifier", "graph", "model", "kafka")));
        return CLASSES.stream()
                .filter(type -> packages.contains(type.getPackageName()) && isVisible(type))
                .toList();
    }

    private static boolean isVisible(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && !type.isAnnotatedWith(Internal.class)
                && type.getEnclosingClass().map(ArchitectureTest::isVisible).orElse(true);
    }

    @Test
    void theLibrarysPublicTypesAreThoseThatItsPageLists() throws IOException {
        String table = Files.readString(Path.of("docs/library.md")).split("## The public types", 2)[1];
        assertThat(api().stream()
                        .filter(type ->
                                type.isTopLevelClass() && !type.getPackageName().endsWith(".kafka"))
                        .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrderElementsOf(Pattern.compile("`([A-Z]\\w+)`")
                        .matcher(table)
                        .results()
                        .map(name -> name.group(1))
                        .toList());
    }

    @Test
    void theApiShowsNoInternalTypeUnlessAMemberSaysSo() {
        // A record's canonical constructor must have all its components.
        assertThat(api().stream()
                        .flatMap(type -> type.getCodeUnits().stream())
                        .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC)
                                && !unit.isAnnotatedWith(Internal.class))
                        .filter(unit ->
                                !(unit.isConstructor() && unit.getOwner().isRecord()))
                        .filter(unit -> unit.getAllInvolvedRawTypes().stream()
                                .anyMatch(type ->
                                        type.getPackageName().matches("dev.trellis.(internal|engine|service).*")))
                        .map(JavaCodeUnit::getFullName))
                .isEmpty();
    }
}
