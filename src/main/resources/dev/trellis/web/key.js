// One key, followed live: its state and since when, its path, the readings behind it, and its alerts.
import { modelPath, query, useApi } from "./api.js";
import { Beliefs, Readings } from "./charts.js";
import { count, counted, own, percent, sum, when } from "./format.js";
import { Fragment, Steady, absence, card, empty, h, note, outdated, results, stateChip, table } from "./parts.js";
import { timelineOf } from "./timeline.js";

const MOST_LINES = 8;
const MOST_CHARTS = 6;

export const blame = (alert) => (alert.score === null ? "–" : `${alert.fields.join(", ") || "–"} (score ${alert.score.toFixed(1)})`);

function summary(model, open, latest) {
  const announced = open?.announced
    ? [h("b", null, stateChip(model, open.announced)), open.since === null ? "" : ` since ${when(open.since)}`]
    : open ? "No state has reached the model's confidence" : "The sequence has ended";
  return h(Steady, null, h("p", { id: "now", class: "legend" },
    h("span", null, announced),
    open?.silent && h("b", { class: "badge" }, "silent"),
    h("span", null, `Last event ${when(latest.time)}`),
    h("span", { class: "muted" }, `Belief: ${latest.state}, ${percent(latest.probability)}. The sequence has ${counted(latest.index + 1, "event")}.`)));
}

/** A line for each of the states that have had the most belief. */
function linesOf(states, beliefs) {
  const lines = states.map((state) => ({ state, values: beliefs.map(({ probabilities }) => probabilities && (own(probabilities, state) ?? 0)) }));
  return lines.length <= MOST_LINES ? lines : lines.filter(({ values }) => sum(values) > 0).sort((a, b) => sum(b.values) - sum(a.values)).slice(0, MOST_LINES);
}

function path(model, timeline) {
  const lines = linesOf(model.states, timeline.beliefs);
  const named = new Set([...lines, ...timeline.stays].map(({ state }) => state));
  return h(Fragment, null,
    h(Beliefs, { timeline, lines, states: model.states }),
    h("div", { class: "legend" }, model.states.filter((state) => named.has(state)).map((state) => stateChip(model, state)),
      h("span", { class: "muted" }, "Lines: belief. Band: the path, hatched where undecided. Dashes: alerts.",
        timeline.beliefs.some((belief) => belief.count > 1) && " A batch has one belief, at its end.",
        !timeline.timed && " These events share their times, so the axis counts events.")));
}

function readingCharts(model, timeline, found) {
  if (timeline.readings.length === 0) {
    return note(!found || found.reach === "searching" ? "Looking for the readings…" : "The readings are not at hand: they have expired, or lie too far back in the input topics.");
  }
  const numbers = (field) => timeline.readings.map(({ values }) => (own(values, field)?.trim() ? Number(values[field]) : null));
  const charts = model.fields.map((field) => ({ field, values: numbers(field).map((value) => (Number.isFinite(value) ? value : null)) }))
    .filter(({ values }) => values.some((value) => value !== null));
  return h("div", null,
    charts.slice(0, MOST_CHARTS).map(({ field, values }) => h("div", { key: field }, h("h3", null, field), h(Readings, { timeline, field, values, states: model.states }))),
    charts.length > MOST_CHARTS && note("The other fields are in the table of readings."),
    timeline.readings[0].index > timeline.beliefs[0].index && note("Earlier readings are not at hand."));
}

/** A stay whose end is undecided is drawn in two parts, and listed as one. */
function joined(parts) {
  const continues = (i) => parts[i]?.open && parts[i - 1]?.state === parts[i].state;
  return parts.map((part, i) => (continues(i + 1) ? { ...part, to: parts[i + 1].to, open: true } : part)).filter((part, i) => !continues(i));
}

function tables(model, { stays: parts, readings }) {
  const stays = joined(parts);
  const stay = ({ state, from, to, since, open }) => ({ id: from, cells: [when(since), stateChip(model, state), count(to - from + 1), open ? "undecided" : "final"] });
  const reading = ({ origin, time, values }) => ({ id: origin, cells: [when(time), Object.entries(values).map(([field, value]) => `${field} ${value}`).join(", ")] });
  return h(Fragment, null,
    h("details", { id: "stays" }, h("summary", null, `The path: ${counted(stays.length, "stay")}`), table(["Since", "State", "Events", "Path"], stays.map(stay).reverse(), "The path is not at hand.")),
    readings.length > 0 && h("details", { id: "readings" }, h("summary", null, `${counted(readings.length, "reading")}, as sent`), table(["Time", "Values"], readings.map(reading).reverse())));
}

export function KeyView({ model, name }) {
  const ask = (what) => (name === undefined ? null : `${modelPath(model.name)}/${what}?${query({ key: name })}`);
  const [open, history] = [useApi(ask("keys")), useApi(ask("history"))];
  if (name === undefined) return card("key", "One key", "two", empty("No key to follow yet."));
  const timeline = open.data === undefined ? null : timelineOf(open.data, history.data);
  return card("key", ["Key ", h("b", null, name)], "two", outdated(open.error ? open : history),
    timeline
      ? h(Fragment, null, summary(model, open.data, timeline.latest), path(model, timeline), readingCharts(model, timeline, history.data?.readings), tables(model, timeline))
      : empty(open.data === undefined ? "Looking for the key…" : `This key has no open sequence. ${absence(history.data?.beliefs, "beliefs for it")}`),
    timeline && Object.values(history.data ?? {}).some(({ reach }) => reach === "searching") && note("Looking further back…"),
    history.data?.alerts.records.length > 0
      ? results(history.data.alerts, "alerts", ["Event's time", "Alert", "State then", "Fields to blame"], (alert) => [when(alert.time), alert.kind, stateChip(model, alert.state), blame(alert)])
      : note(absence(history.data?.alerts, "alerts for this key")));
}
