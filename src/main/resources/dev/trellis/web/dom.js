// Small builders. Whatever comes from the service goes in as text nodes, and is never parsed as markup.

const COLOURS = 8;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null && child !== undefined));
  return node;
}

export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
export const colour = (index) => theme(index < 0 ? "muted" : `c${index % COLOURS}`);
export const chip = (name, index) => el("span", {}, el("i", { class: "dot", style: { background: colour(index) } }), name);
export const empty = (...text) => el("p", { class: "empty" }, ...text);
export const card = (title, width, ...body) => el("section", { class: `card ${width}` }, el("h2", {}, title), ...body);

export const count = (value) => Math.round(value).toLocaleString("en");
export const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
export const percent = (value) => `${(100 * value).toFixed(1)}%`;
export const clock = (millis) => new Date(millis).toLocaleTimeString("en-GB");
export const short = (text, length) => ([...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text);
export const link = (model, key) => `#${new URLSearchParams(key === undefined ? { model } : { model, key })}`;

export function table(headers, rows, otherwise) {
  if (rows.length === 0) return empty(otherwise);
  const cell = (content) => el("td", { title: content?.textContent ?? content ?? undefined }, content);
  return el("table", {}, el("tr", {}, headers.map((header) => el("th", {}, header))), rows.map((row) => el("tr", {}, row.map(cell))));
}

/** Each row has a name, a share from 0 to 1, a text for its value and the index of its colour. */
export function bars(rows) {
  const bar = (row) => el("div", { style: { width: percent(row.share), background: colour(row.colour) } });
  return el("div", { class: "bars" }, rows.map((row) => [el("span", { title: row.name }, row.name), el("div", { class: "track" }, bar(row)), el("span", {}, row.text)]));
}

export function picture(width, height, label, ...children) {
  const head = { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" };
  return svg("svg", { class: "picture", viewBox: `0 0 ${width} ${height}`, width, role: "img", "aria-label": label },
    svg("marker", head, svg("path", { d: "M0 0L10 5L0 10z" })), children);
}

/** A canvas with one pixel for each cell, in the colour that `shade` gives it. */
export function pixels(width, height, shade) {
  const canvas = el("canvas", { class: "pixels", width, height });
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; i++) image.data.set(shade(i), 4 * i);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** The API's answer, or null for 404. Any other failure throws. */
export async function get(path) {
  // Without any user name and password of the page's own address, which fetch refuses.
  const response = await fetch(new URL(`api/${path}`, location.origin + location.pathname));
  if (response.status === 404) return null;
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}
