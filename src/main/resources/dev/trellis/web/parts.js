// What the views are made of. Preact puts every string in as text, and never parses one as markup.
import { colour, percent } from "./format.js";

export const { h, Fragment } = preact;
export const { useEffect, useLayoutEffect, useRef, useState } = preactHooks;

export const card = (id, title, width, ...body) => h("section", { id, class: `card ${width}` }, h("h2", null, title), ...body);
export const empty = (...text) => h("p", { class: "empty" }, ...text);
export const note = (...text) => h("p", { class: "muted" }, ...text);
export const warning = (text) => (text ? h("p", { class: "warning", role: "alert" }, text) : null);
export const outdated = (answer) => warning(answer.error && `Not up to date: ${answer.error}.`);
export const code = (text) => h("code", null, text);
export const figure = (value, unit) => h("div", { class: "figure" }, value, " ", h("small", null, unit));
export const chip = (name, index) => h("span", { class: "chip" }, h("i", { class: "dot", style: { background: colour(index) } }), name);
export const stateChip = (model, state) => (state === null ? "–" : chip(state, model.states.indexOf(state)));

/** Why a search has no records to show. It says that there are none only if the whole topic has been read. */
export function absence(found, things) {
  if (!found || found.reach === "searching") return `Looking for ${things}…`;
  return found.reach === "limit" ? `No ${things} among the topic's latest records. Older ones are not read.` : `The topic holds no ${things}.`;
}

function isInUse(element) {
  const selection = getSelection();
  return element.querySelector(":focus-visible") !== null || (!selection.isCollapsed && selection.containsNode(element, true));
}

/** Stays as it is while it has the keyboard's focus or selected text, which new content would take away. */
export class Steady extends preact.Component {
  shouldComponentUpdate() {
    return !this.base.classList.toggle("paused", isInUse(this.base));
  }

  render({ children }) {
    return h("div", { class: "steady" }, children);
  }
}

/** Each row has an `id` and `cells`. On a narrow screen, a table of many columns shows each row as a block. */
export function table(headers, rows, otherwise) {
  if (rows.length === 0) return empty(otherwise);
  const row = ({ id, cells, current }) => h("tr", { key: id, class: current ? "current" : undefined },
    cells.map((cell, i) => h("td", { "data-label": headers[i] }, h("div", null, cell))));
  return h(Steady, null, h("div", { class: "scroll" }, h("table", { class: headers.length > 4 ? "many" : undefined },
    h("thead", null, h("tr", null, headers.map((header) => h("th", null, header)))),
    h("tbody", null, rows.map(row)))));
}

/** A search's records as a table. */
export const results = (found, things, headers, cells) =>
  table(headers, (found?.records ?? []).map((record) => ({ id: record.place, cells: cells(record) })), absence(found, things));

/** Each row has a `name`, a `share` from 0 to 1, a `text` for its value, the index of its `colour`, and perhaps an `href`. */
export function bars(rows) {
  const bar = (row) => h(row.href ? "a" : "div", { key: row.id ?? row.name, class: "bar", href: row.href, "aria-current": row.current ? "true" : undefined },
    h("span", null, row.name), " ", h("b", null, row.text),
    h("div", { class: "track" }, h("div", { style: { width: percent(row.share), background: colour(row.colour) } })));
  return h("div", { class: "bars" }, rows.map(bar));
}

/** A drawing keeps its size and scrolls, because text that shrinks with it cannot be read. */
export function picture(width, height, label, ...children) {
  const head = { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" };
  return h("div", { class: "scroll" }, h("svg", { class: "picture", width, height, role: "img", "aria-label": label },
    h("marker", head, h("path", { d: "M0 0L10 5L0 10z" })), ...children));
}
