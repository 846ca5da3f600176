// A classifier: how its served predictions have fared.
import { bars, card, count, el, empty, percent, table } from "./dom.js";

const MOST_CLASSES = 12;

export function classifierView() {
  const [accuracy, confusion] = [el("div"), el("div", { class: "confusion" })];
  return {
    cards: [card("Accuracy beside its baselines", "", accuracy), card("Confusion: a row for each label, a column for each predicted class", "two", confusion)],
    update({ quality }) {
      const judged = quality.reduce((sum, report) => sum + report.judged, 0);
      const mean = (field) => quality.reduce((sum, report) => sum + report[field] * report.judged, 0) / judged;
      const bar = (name, field, colour) => ({ name, share: mean(field), text: percent(mean(field)), colour });
      accuracy.replaceChildren(judged === 0 ? empty("No prediction has met its label yet.") : el("div", {},
        el("div", { class: "figure" }, percent(mean("accuracy")), el("small", {}, `of ${count(judged)} labelled events`)),
        bars([bar("This model", "accuracy", 1), bar("Majority class", "majority", -1), bar("Repeat last label", "repeatLast", -1)]),
        el("p", { class: "muted" }, `Log loss ${mean("logLoss").toFixed(3)}. Counted since each instance started.`)));
      confusion.replaceChildren(confusionTable(quality));
    },
  };
}

function confusionTable(reports) {
  const cells = reports.flatMap((report) => Object.entries(report.confusion)
    .flatMap(([label, row]) => Object.entries(row).map(([predicted, events]) => ({ label, predicted, events }))));
  const sum = (test) => cells.filter(test).reduce((total, cell) => total + cell.events, 0);
  const labels = [...new Set(cells.map((cell) => cell.label))].map((label) => [label, sum((cell) => cell.label === label)])
    .sort((a, b) => b[1] - a[1]).slice(0, MOST_CLASSES).map(([label]) => label);
  // The empty name stands for no class, which is all that a classifier can say before it has learned anything.
  const columns = cells.some((cell) => cell.predicted === "") ? [...labels, ""] : labels;
  const share = (part, whole) => (whole === 0 ? "–" : percent(part / whole));
  const row = (label) => {
    const events = (predicted) => sum((cell) => cell.label === label && cell.predicted === predicted);
    return [label, ...columns.map((predicted) => el(predicted === label ? "b" : "span", {}, count(events(predicted)))),
      share(events(label), sum((cell) => cell.label === label)), share(events(label), sum((cell) => cell.predicted === label))];
  };
  return table(["", ...columns.map((name) => name || "(no class)"), "Recall", "Precision"], labels.map(row), "Nothing to compare yet.");
}
