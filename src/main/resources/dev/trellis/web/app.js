// Asks the API every two seconds, and shows the service's health, one model and the latest rejections.
import { overTime } from "./charts.js";
import { classifierView } from "./classifier.js";
import { card, clock, count, el, empty, get, link, table } from "./dom.js";
import { hmmView } from "./hmm.js";
import { frameView, networkView } from "./network.js";

const PERIOD = 2000;
const VIEWS = { hmm: hmmView, classifier: classifierView, network: networkView, ising: frameView };
const byId = (id) => document.getElementById(id);

const gauges = [
  { title: "Throughput of this instance", field: "events", unit: "events/s" },
  { title: "Lag of the whole service", field: "lag", unit: "records waiting" },
  { title: "Latency from record to result", field: "latency", unit: "ms, mean" },
].map((gauge) => ({ ...gauge, figure: el("div", { class: "figure" }, "–"), chart: el("div") }));

let shown = { id: null };

function showStatus(text, ready) {
  byId("status").textContent = `${ready ? "✓" : "!"} ${text[0].toUpperCase()}${text.slice(1)}`;
  byId("status").classList.toggle("ready", ready);
}

function showHealth({ name, instances, samples }) {
  byId("service").textContent = `${name}.* on ${instances} ${instances === 1 ? "instance" : "instances"}`;
  for (const { field, unit, figure, chart } of gauges) {
    const value = samples.at(-1)?.[field] ?? null;
    figure.replaceChildren(value === null ? "–" : count(value), el("small", {}, unit));
    overTime(chart, samples, field);
  }
}

async function showModels(models) {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const model = models.find(({ name }) => name === wanted.get("model")) ?? models.find(({ kind }) => kind === "hmm") ?? models[0];
  const id = JSON.stringify([models.map(({ name, version }) => [name, version]), model?.name, wanted.get("key")]);
  if (id !== shown.id) {
    const view = model && VIEWS[model.kind](model.name, wanted.get("key"));
    const tab = (one) => el("a", { href: link(one.name), "aria-current": one === model ? "page" : undefined }, one.name, el("small", {}, one.kind));
    byId("models").replaceChildren(...models.map(tab), el("span", { class: "muted" }, model ? ["version ", el("code", {}, model.version)] : null));
    byId("model").replaceChildren(...(view?.cards ?? [card("Models", "three", empty("No models yet. Publish one with ", el("code", {}, "trellis model put FILE")))]));
    shown = { id, view };
  }
  const { view } = shown;
  const details = model && (await get(`models/${encodeURIComponent(model.name)}`));
  if (details) await view.update(details);
}

function showRejections(rejections) {
  byId("rejections").replaceChildren(table(["Time", "Reason", "Model", "Key", "Cause", "Record"], rejections.map((one) => [
    clock(one.at), el("code", {}, one.reason), one.model, one.key, one.message,
    el("span", { class: "muted", title: one.original ?? undefined }, `${one.topic} [${one.partition}] at ${one.offset}`),
  ]), "Nothing has been rejected."));
}

async function refresh() {
  try {
    const status = await get("status");
    showHealth(status);
    if (status.status !== "ready") showStatus(status.status, false);
    await Promise.all([get("models").then(showModels), get("rejections").then(showRejections)]);
    showStatus(status.status, status.status === "ready");
  } catch (failure) {
    showStatus(failure instanceof TypeError ? "the service does not answer" : failure.message, false);
  }
}

async function follow() {
  if (!document.hidden) await refresh();
  setTimeout(follow, PERIOD);
}

byId("health").append(...gauges.map((gauge) => card(gauge.title, "", gauge.figure, gauge.chart)));
addEventListener("hashchange", refresh);
follow();
