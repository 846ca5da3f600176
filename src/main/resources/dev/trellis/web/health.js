// How the service is doing, and what it has rejected.
import { useApi } from "./api.js";
import { Trend } from "./charts.js";
import { compact, count, counted, when } from "./format.js";
import { absence, card, code, figure, h, note, outdated, table } from "./parts.js";

const GAUGES = [
  { title: "Throughput here", field: "events", unit: "events/s" },
  { title: "Rejected here", field: "rejected", unit: "records/s" },
  { title: "Lag of the service", field: "lag", unit: "records" },
  { title: "Latency here", field: "latency", unit: "ms, mean" },
];
const MINUTE = 60_000;

/** A burst is over in one sample, so the last minute's rejections are added up. */
function lastMinutesRejections(samples) {
  const from = samples.at(-1)?.time - MINUTE;
  const amount = (sample, i) => (sample.rejected * (i === 0 ? 2000 : sample.time - samples[i - 1].time)) / 1000;
  return Math.round(samples.reduce((total, sample, i) => total + (sample.time > from ? amount(sample, i) : 0), 0));
}

function trouble({ data, error, at }, partial) {
  if (error) return at ? `${error}; last heard at ${when(at)}` : error;
  if (!data) return "connecting";
  if (data.status !== "ready") return data.status;
  return partial ? "some partitions do not answer" : null;
}

export function Status({ status, partial }) {
  const text = trouble(status, partial);
  return h("span", { id: "status", class: text ? "status" : "status ready", role: "status" }, text ? `! ${text[0].toUpperCase()}${text.slice(1)}` : "✓ Ready");
}

export function Health({ status }) {
  const samples = status.data?.samples ?? [];
  const rejected = lastMinutesRejections(samples);
  const gauge = ({ title, field, unit }) => {
    const value = status.error ? null : (samples.at(-1)?.[field] ?? null);
    const alarming = field === "rejected" && rejected > 0;
    return card(`gauge-${field}`, title, alarming ? "alarming" : "",
      figure(value === null ? "–" : value < 10 ? compact(value) : count(value), alarming ? `${unit}; ${count(rejected)} in the last minute` : unit),
      h(Trend, { samples, field }));
  };
  return h("div", { id: "health" }, GAUGES.map(gauge));
}

function causeRow({ id, count: rejections, latest }) {
  const place = `${latest.topic} [${latest.partition}] at ${latest.offset}${latest.row === null ? "" : `, batch row ${latest.row}`}`;
  return { id, cells: [
    h("b", { class: "whole" }, count(rejections)),
    [h("code", { class: "whole" }, latest.reason), h("div", null, latest.message)],
    latest.model ?? "–", latest.key ?? "–", when(latest.at),
    [code(latest.original), h("div", { class: "muted" }, place, latest.truncated ? "; cut short here" : "")],
  ] };
}

export function Rejections() {
  const answer = useApi("rejections");
  const { causes = [], counted: total, omitted, reach } = answer.data ?? {};
  return card("rejections", "Rejections, by cause", "", outdated(answer),
    table(["Count", "Cause", "Model", "Latest key", "Latest", "Latest record"], causes.map(causeRow), reach === "all" ? "Nothing has been rejected." : absence(answer.data, "rejections")),
    total > 0 && note(`Of ${reach === "all" ? "the topic's" : "the latest"} ${counted(total, "rejection")}.`, omitted > 0 && ` ${counted(omitted, "rarer cause")} not shown.`));
}
