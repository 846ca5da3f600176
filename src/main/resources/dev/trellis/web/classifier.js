// A classifier: its latest predictions, and how those with a label have fared.
import { count, counted, own, percent, sum, when } from "./format.js";
import { Fragment, bars, card, empty, figure, h, note, results, table } from "./parts.js";

// The empty name stands for no class, which is all that a classifier can say before it has learned anything.
const named = (name) => name || "(no class)";

function accuracy({ quality, partial }) {
  const judged = sum(quality.map((report) => report.judged));
  if (judged === 0) return empty("No prediction has met its label since the instances started.");
  const mean = (field) => sum(quality.map((report) => report[field] * report.judged)) / judged;
  const bar = (name, field, colour) => ({ name, share: mean(field), text: percent(mean(field)), colour });
  return h(Fragment, null,
    figure(percent(mean("accuracy")), `of ${counted(judged, "labelled event")}${partial ? " (partial)" : ""}`),
    bars([bar("This model", "accuracy", 1), bar("Majority class", "majority", -1), bar("Repeat last label", "repeatLast", -1)]),
    note(`Log loss ${mean("logLoss").toFixed(3)}. Counted since each instance started.`));
}

/** Every class that was a label or a prediction, with what its events were taken for, over all instances. */
function classesOf(reports) {
  const classes = new Map();
  const of = (name) => classes.get(name) ?? classes.set(name, { name, events: 0, predicted: 0, takenFor: new Map() }).get(name);
  for (const [label, row] of reports.flatMap((report) => Object.entries(report.confusion))) {
    for (const [predicted, events] of Object.entries(row)) {
      of(label).events += events;
      of(label).takenFor.set(predicted, (of(label).takenFor.get(predicted) ?? 0) + events);
      of(predicted).predicted += events;
    }
  }
  classes.delete("");
  return [...classes.values()].sort((a, b) => a.events - b.events || a.name.localeCompare(b.name));
}

function classRow({ name, events, predicted, takenFor }) {
  const share = (whole) => (whole === 0 ? "–" : percent((takenFor.get(name) ?? 0) / whole));
  const mistakes = [...takenFor].filter(([other]) => other !== name).sort((a, b) => b[1] - a[1]);
  return { id: name, cells: [h("b", null, name), count(events), share(events), share(predicted), mistakes.map(([other, times]) => `${named(other)} (${count(times)})`).join(", ") || "–"] };
}

function prediction(result) {
  const probability = result.class === null ? undefined : own(result.probabilities, result.class);
  return [when(result.time), result.key ?? "–", result.id ?? "–", h("b", null, named(result.class)), probability === undefined ? "–" : percent(probability), result.label ?? "–", result.ignored.join(", ") || "–"];
}

export function ClassifierView({ model, latest }) {
  return h(Fragment, null,
    card("accuracy", "Accuracy beside its baselines", "", accuracy(model)),
    card("classes", "Classes, the rarest first", "two", table(["Class", "Labelled", "Recall", "Precision", "Mistaken for"], classesOf(model.quality).map(classRow), "Nothing to compare yet.")),
    card("predictions", "Latest predictions", "three", results(latest.classifications, "predictions", ["Time", "Key", "Event", "Class", "Probability", "Label", "Ignored"], prediction)));
}
