package dev.trellis;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** From the ground up. The generated Avro classes lie under wire. */
    private static final List<List<String>> FLOORS = List.of(
            List.of("event", "math"),
            List.of("feature"),
            List.of("hmm", "classifier", "graph"),
            List.of("model"),
            List.of("engine"),
            List.of("avro"),
            List.of("wire"),
            List.of("streams", "files"),
            List.of("web", "broker"),
            List.of("cli"));

    private static final int LIBRARY_FLOORS = 5;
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
                                .filter(other -> !other.equals(name))))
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
}
