package dev.trellis.service.web;

import static dev.trellis.service.web.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.trellis.cli.Main;
import dev.trellis.service.Service;
import dev.trellis.support.Child;
import dev.trellis.support.Rig;
import dev.trellis.support.StandInRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The page as an operator uses it: behind a reverse proxy with a path prefix, on results in a registry's framing. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DashboardIT {
    private static final int LAST = Integer.MAX_VALUE;

    @TempDir
    static Path folder;

    private static final ArrayDeque<AutoCloseable> PARTS = new ArrayDeque<>();
    private static Rig rig;
    private static Path config;
    private static Browser browser;
    private static String url;

    private static <T extends AutoCloseable> T keep(T part) {
        PARTS.push(part);
        return part;
    }

    @BeforeAll
    static void start() throws Exception {
        assumeTrue(Child.installed("chromium"), "chromium is not installed");
        config = Files.writeString(
                folder.resolve("trellis.yaml"),
                "format: avro\nschemaRegistryUrl: "
                        + keep(new StandInRegistry()).url());
        rig = keep(new Rig(folder));
        url = keep(new PrefixProxy(
                        rig.serve("data", "--config", config, "--partitions", 2).url()))
                .url();
        browser = keep(new Browser(folder));
        browser.open(url);
        browser.shows("body", "✓ Ready", "No models yet", "Nothing has been rejected");
        Plant.publishAndSend(rig);
        await().atMost(Duration.ofMinutes(2)).until(DashboardIT::hasCaughtUp);
    }

    private static boolean hasCaughtUp() {
        String metrics = Child.get(url + "metrics").body();
        return metrics.contains("trellis_events_total")
                && Child.metric(metrics, "trellis_events_total") > Plant.BUSY
                && Child.metric(metrics, "trellis_consumer_lag") == 0;
    }

    @AfterAll
    static void stop() {
        Service.closeAll(PARTS);
    }

    @BeforeEach
    void widen() {
        browser.resize(1280, 900);
    }

    @AfterEach
    void nothingIsBrokenOrInjected() {
        assertThat(browser.errors).isEmpty();
        assertThat(browser.count("#injected")).isZero();
        assertThat(browser.text("body")).doesNotContain("undefined", "NaN", "Invalid Date", "[object");
    }

    private static void open(String route) {
        browser.open(url + "#" + route);
    }

    @Test
    @Order(1)
    void aCountListsExactlyItsKeysWithSinceWhen() {
        open("model=line");
        browser.shows("#counts", "27 open sequences", Plant.HOSTILE);
        browser.click("#counts a", "failing 15");
        assertThat(browser.shows("#keys", "Keys in failing", "pump-14"))
                .containsPattern("pump-0 failing .*\\d\\d:\\d\\d:\\d\\d");
        assertThat(browser.count("#keys tbody tr")).isEqualTo(15);
        browser.shows("#key", "Key pump-0", "failing since");
    }

    @Test
    void anAnomalyIsOneClickAway() throws IOException {
        open("model=line");
        browser.click("#anomalies a", "broken");
        browser.shows("#key", "Key broken", "anomaly", "heat (score");
        browser.photograph("anomaly");
    }

    @Test
    void aSilentKeyIsOneClickAway() {
        open("model=quiet");
        browser.click("#counts a", "silent");
        browser.shows("#keys", "Silent keys", "gone");
        browser.shows("#now", "silent");
    }

    @Test
    void aKeyIsFoundInAnyCaseAndHasItsDatedHistoryAfterOtherTrafficAndAReload() throws IOException {
        open("model=line");
        browser.shows("#keys", "pump-1");
        browser.type("#search", "Hall");
        eventually(() -> assertThat(browser.count("#keys tbody tr")).isOne());
        browser.click("#keys a", "hall A/pump 1");
        browser.shows("#key", "Key hall A/pump 1");
        browser.reload();
        assertThat(browser.shows("#key", "Key hall A/pump 1", "2 stays", "30 readings"))
                .containsPattern("fine since 1[56] Mar 2020.* Last event 1[56] Mar 2020");
        assertThat(browser.count(
                        "[aria-label='Beliefs and the path, by time'] canvas, [aria-label='Readings of heat'] canvas"))
                .isEqualTo(2);
        browser.click("#readings summary", "readings");
        browser.shows("#readings", "heat 80.5", "heat 20.5");
        browser.photograph("key");
    }

    @Test
    void aBatchHasItsPathAndItsReadings() {
        open("model=line&key=batch");
        browser.shows("#key", "3 stays", "8 readings", "A batch has one belief");
    }

    @Test
    void aQuietModelShowsItsLatestResults() throws IOException {
        open("model=nile");
        browser.shows("#changes", "high low");
        browser.shows("#beliefs", "low");
        browser.shows("#key", "100 readings");
        browser.photograph("nile");
    }

    @Test
    void aClassifierShowsPredictionsAndEveryClassTheRarestFirst() throws IOException {
        open("model=c");
        browser.shows("#predictions", "shop e38");
        browser.shows("#accuracy", "of 39 labelled events", "Majority class");
        assertThat(browser.count("#classes tbody tr")).isEqualTo(20);
        assertThat(browser.text("#classes tbody tr")).startsWith("rare");
        browser.photograph("classifier");
    }

    @Test
    void aNetworkShowsItsEvidenceAllStatesAndEarlierAnswers() throws IOException {
        open("model=weather");
        browser.shows(
                "#answer",
                "Key yard-1",
                "Observed grass = wet Ignored wind",
                "sky-above-the-northern-yard = overcast",
                "hazy",
                "thunderstorm-with-hail");
        browser.photograph("network");
        browser.click("#answers tr:last-child button", "");
        browser.shows("#answer", "Event monday", "Observed grass = dry");
        open("model=floor");
        browser.shows("#frame", "As it came: energy", "Restored: energy");
    }

    @Test
    @Order(LAST - 2)
    void rejectionsHaveARateAndAreGroupedByCause() {
        Plant.sendMistakes(rig);
        browser.shows("#gauge-rejected", "in the last minute");
        browser.shows(
                "#rejections",
                "3,000 unknown_model there is no model \"lnie\"",
                "2 bad_value",
                "batch row 2",
                "\"hot\"");
        assertThat(browser.count("#rejections tbody tr")).isEqualTo(2);
    }

    @Test
    void focusAndSelectionOutlastNewResults() {
        open("model=line&key=batch");
        browser.shows("#beliefs", "busy");
        browser.shows("#changes", "busy");
        browser.evaluate("document.querySelector('#beliefs a').focus()");
        browser.tab();
        browser.evaluate(
                "window.focused = document.activeElement; getSelection().selectAllChildren(document.querySelector('#changes td'))");
        String selected = browser.evaluate("getSelection().toString()");
        IntStream.range(0, 30)
                .forEach(i -> rig.send(
                        "observations",
                        "batch",
                        "{'model': 'line', 'values': {'heat': " + (i % 2 == 0 ? 80 : 20) + "}}"));
        browser.shows("#key", "38 readings");
        assertThat(browser.evaluate("focused.matches('#beliefs a:focus')")).isEqualTo("true");
        assertThat(browser.evaluate("getSelection().toString()")).isNotBlank().isEqualTo(selected);
        assertThat(browser.count(".paused")).isEqualTo(2);
        browser.evaluate("focused.blur(); getSelection().removeAllRanges()");
        browser.shows("#beliefs", "batch");
    }

    @Test
    @Order(LAST - 1)
    void manyLongStatesAreReadableOnAPhone() throws IOException {
        browser.resize(390, 800);
        open("model=wide");
        browser.shows("#key", "8 stays", Plant.LONG_STATE + 63);
        assertThat(browser.count("#counts a")).isEqualTo(64 + 1);
        assertThat(browser.count("#transitions tbody tr")).isEqualTo(64);
        assertThat(
                        browser.evaluate(
                                "new Set([...document.querySelectorAll('#transitions .dot')].map(dot => dot.style.background)).size"))
                .isEqualTo("64");
        assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo("true");
        assertThat(browser.evaluate(
                        "[...document.querySelectorAll('#rejections td > div')].every(cell => cell.clientWidth > 200)"))
                .isEqualTo("true");
        browser.photograph("phone");
    }

    @Test
    void aLinkToAModelThatIsGoneSaysSo() {
        open("model=deleted&key=k");
        browser.shows("#no-model", "no such model: deleted");
    }

    @Test
    @Order(LAST)
    void aNewInstanceShowsOldResultsAndAStoppedOneIsNoticedWithinSeconds() {
        int port = Child.freePort();
        try (Child second = Child.java(
                folder.resolve("second.log"),
                "-XX:TieredStopAtLevel=1",
                Main.class,
                "serve",
                "--config",
                config,
                "--bootstrap-server",
                Rig.address(),
                "--name",
                rig.name,
                "--data",
                folder.resolve("second"),
                "--port",
                port)) {
            second.awaitReady(port);
            eventually(() ->
                    assertThat(Child.findMetric(port, "trellis_partitions")).hasValue(1));
            browser.open("http://127.0.0.1:" + port + "/#model=line");
            browser.shows("body", "✓ Ready", "2 instances", "27 open sequences fine", "failing 15", "heat (score");
            second.signal("STOP");
            await().atMost(Duration.ofSeconds(8))
                    .until(() -> browser.text("#status").contains("does not answer"));
            assertThat(browser.text("#gauge-events")).contains("– events/s");
        }
        open("model=line");
        browser.shows(
                "body", "The counts are partial", "(partial)", "This list is partial", "Some partitions do not answer");
    }
}
