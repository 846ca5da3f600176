// An HMM: which keys are in which state, which need attention, and what has just happened to them.
import { amendRoute, link, modelPath, query, suggestKey, useApi } from "./api.js";
import { count, own, percent, sum, when } from "./format.js";
import { KeyView, blame } from "./key.js";
import { Fragment, bars, card, code, figure, h, note, outdated, results, stateChip, table, useEffect, useLayoutEffect, useState, warning } from "./parts.js";
import { transitions } from "./transitions.js";

const PAGE = 50;

const showKey = () => document.getElementById("key").scrollIntoView({ block: "nearest" });
const keyLink = (route, key) => h("a", { href: link({ ...route, key }), onClick: showKey }, key);

function counts(model, route) {
  const total = sum(Object.values(model.keys));
  const waiting = total - sum(Object.values(model.announced));
  const bar = (id, name, keys, colour, filter) => ({
    id, name, colour, share: keys / Math.max(1, total), text: count(keys), href: link({ model: model.name, ...filter }),
    current: route.state === filter.state && route.silent === filter.silent,
  });
  // After a new version, a key keeps its old state until its next event.
  const states = [...new Set([...model.states, ...Object.keys(model.announced)])];
  return h(Fragment, null,
    figure(count(total), `open ${total === 1 ? "sequence" : "sequences"}${model.partial ? " (partial)" : ""}`),
    h("div", { class: "scroll" }, bars(states.map((state) => bar(state, state, own(model.announced, state) ?? 0, model.states.indexOf(state), { state })))),
    h("div", { class: "apart" }, bars([bar("silent", "silent", model.silent, -1, { silent: "true" })])),
    waiting > 0 && note(`${count(waiting)} without an announced state yet.`),
    total === 0 && !model.partial && note("Send events with ", code(`trellis send ${model.name} FILE`)));
}

/** It has its own copy of the text, because the address follows a moment later and would undo fast typing. */
function SearchBox({ search }) {
  const [text, setText] = useState(search);
  useLayoutEffect(() => {
    if (document.activeElement?.id !== "search") setText(search);
  }, [search]);
  const onInput = ({ target }) => {
    setText(target.value);
    amendRoute({ search: target.value || undefined, after: undefined });
  };
  return h("input", { id: "search", type: "search", placeholder: "Keys that begin with…", "aria-label": "Find a key", value: text, onInput });
}

function keyList(model, route, page) {
  const filtered = route.state !== undefined || route.silent !== undefined;
  const row = (one) => ({ id: one.key, current: one.key === route.key, cells: [
    keyLink(route, one.key), [stateChip(model, one.state), " ", one.silent && h("b", { class: "badge" }, "silent")], when(route.silent ? one.time : one.since),
  ] });
  return card("keys", route.silent ? "Silent keys" : filtered ? `Keys in ${route.state}` : "All keys", "",
    h(SearchBox, { search: route.search ?? "" }),
    outdated(page), warning(page.data?.partial && "This list is partial."),
    table(["Key", "State", route.silent ? "Last event" : "Since"], (page.data?.keys ?? []).map(row), page.data ? "No open sequence matches." : "Looking for keys…"),
    h("div", { class: "legend" },
      filtered && h("a", { href: link({ model: model.name, key: route.key, search: route.search }) }, "All keys"),
      route.after !== undefined && h("a", { href: link({ ...route, after: undefined }) }, "First page"),
      page.data?.next && h("a", { id: "next", href: link({ ...route, after: page.data.next }) }, "Next page")));
}

export function HmmView({ model, latest, route }) {
  const { state, silent, search, after } = route;
  const page = useApi(`${modelPath(model.name)}/keys?${query({ state, silent, search, after, limit: PAGE })}`);
  const suggested = page.data && (page.data.keys[0] ?? (state === undefined && silent === undefined ? latest.beliefs?.records[0] : undefined))?.key;
  // The key goes into the address, so that a reload or a shared link shows the same one.
  useEffect(() => {
    if (suggested !== undefined) suggestKey(model.name, suggested);
  }, [route.key, suggested]);
  const start = (record) => [when(record.time), keyLink(route, record.key)];
  return h(Fragment, null,
    card("counts", "Keys by announced state", "", counts(model, route)),
    keyList(model, route, page),
    card("anomalies", "Latest anomalies", "", results(latest.anomalies, "anomalies", ["Time", "Key", "Fields to blame"], (alert) => [...start(alert), blame(alert)])),
    h(KeyView, { key: route.key, model, name: route.key }),
    h("div", { class: "stack" },
      card("transitions", "States and transitions", "", transitions(model)),
      card("changes", "Latest changes", "", results(latest.changes, "changes", ["Time", "Key", "From", "To"],
        (change) => [...start(change), stateChip(model, change.previous), stateChip(model, change.state)]))),
    card("beliefs", "Latest beliefs", "three", results(latest.beliefs, "beliefs", ["Time", "Key", "State then", "Probability"],
      (belief) => [...start(belief), stateChip(model, belief.state), percent(belief.probability)])));
}
