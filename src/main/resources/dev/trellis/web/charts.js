// Line charts, on uPlot.
import { clock, colour, compact, day, isToday, theme } from "./format.js";
import { h, useEffect, useLayoutEffect, useRef, useState } from "./parts.js";

const DAY = 86_400_000;
const FONT = "11px system-ui, sans-serif";

const axis = (more) => ({ stroke: theme("muted"), grid: { stroke: theme("line"), width: 1 }, ticks: { show: false }, font: FONT, ...more });

function Chart({ label, options, data }) {
  const holder = useRef();
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry.contentRect.width)));
    observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const chart = width > 0 ? new uPlot({ width, ms: 1, legend: { show: false }, cursor: { show: false }, ...options }, data, holder.current) : null;
    return () => chart?.destroy();
  });
  return h("div", { ref: holder, class: "chart", role: "img", "aria-label": label, style: { height: `${options.height}px` } });
}

/** One field of the service's samples, over the last minutes. */
export function Trend({ samples, field }) {
  const now = samples.at(-1)?.time ?? Date.now();
  const options = {
    height: 44,
    padding: [6, 0, 6, 0],
    scales: { x: { range: [Math.min(samples[0]?.time ?? now, now - 60_000), now] }, y: { range: (chart, least, most) => [0, Math.max(1, most ?? 0)] } },
    axes: [{ show: false }, axis({ size: 42, splits: (chart, index, least, most) => [0, most], values: (chart, values) => values.map(compact) })],
    series: [{}, { stroke: colour(1), fill: `${colour(1)}22`, width: 1.5, points: { show: false } }],
  };
  return h(Chart, { label: `${field}, over the last ten minutes at most`, options, data: [samples.map(({ time }) => time), samples.map((sample) => sample[field])] });
}

function timeLabels(chart, times, index, space, step) {
  const startsADay = (time, i) => (i === 0 ? !isToday(time) : day(time) !== day(times[i - 1]));
  return times.map((time, i) => (step >= DAY ? day(time) : startsADay(time, i) ? `${clock(time)}\n${day(time)}` : clock(time)));
}

/** The charts of one key share their scale and their margins, so that they line up. */
function aligned({ timed, range }, showAxis) {
  const labels = timed ? { values: timeLabels } : { incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 1e4, 1e5, 1e6] };
  return { x: { time: timed, range }, xAxis: axis({ size: showAxis ? 36 : 0, space: 90, ...(showAxis ? labels : { ...labels, values: () => [] }) }), padding: [8, 36, showAxis ? 0 : 8, 0] };
}

/** State probabilities above the band of the path. A stay that is not final yet is hatched, and a line marks each alert. */
export function Beliefs({ timeline, states, lines }) {
  const { x, xAxis, padding } = aligned(timeline, true);
  const { beliefs, stays } = timeline;
  const options = {
    height: 190,
    padding,
    scales: { x, y: { range: [-0.3, 1.02] } },
    axes: [xAxis, axis({ size: 48, splits: [-0.18, 0, 0.5, 1], values: ["path", "0", "0.5", "1"] })],
    series: [{}, ...lines.map(({ state }) => ({ stroke: colour(states.indexOf(state)), width: 2, points: { show: beliefs.length < 3 } }))],
    hooks: { draw: [(chart) => stays.forEach((stay) => band(chart, stay, colour(states.indexOf(stay.state)))), (chart) => marks(chart, timeline)] },
  };
  const label = `Beliefs and the path, by ${timeline.timed ? "time" : "event"}`;
  return h(Chart, { label, options, data: [beliefs.map((belief) => belief.x), ...lines.map(({ values }) => values)] });
}

/** One field's readings, on the colours of the path. */
export function Readings({ timeline, states, field, values }) {
  const { x, xAxis, padding } = aligned(timeline, false);
  const tint = (chart) => timeline.stays.forEach((stay) => within(chart, stay, chart.bbox.top, chart.bbox.height, (ctx) => {
    Object.assign(ctx, { globalAlpha: 0.16, fillStyle: colour(states.indexOf(stay.state)) }).fill();
  }));
  const options = {
    height: 64,
    padding,
    scales: { x, y: { range: (chart, least, most) => [least, most > least ? most : least + 1] } },
    axes: [xAxis, axis({ size: 48, splits: (chart, index, least, most) => [least, most], values: (chart, ticks) => ticks.map(compact) })],
    series: [{}, { stroke: theme("text"), width: 1.25, points: { show: values.length < 30 } }],
    hooks: { drawClear: [tint], draw: [(chart) => marks(chart, timeline)] },
  };
  return h(Chart, { label: `Readings of ${field}`, options, data: [timeline.readings.map((reading) => reading.x), values] });
}

/** Paints inside a stay's rectangle. It ends a pixel early, which sets it off from the next whatever their colours. */
function within(chart, stay, top, height, paint) {
  const { ctx, bbox } = chart;
  const left = Math.max(bbox.left, Math.round(chart.valToPos(stay.start, "x", true)));
  const right = Math.min(bbox.left + bbox.width, Math.round(chart.valToPos(stay.end, "x", true)));
  if (right < left) return;
  ctx.save();
  ctx.beginPath();
  ctx.rect(left, top, Math.max(1, right - left - 1), height);
  ctx.clip();
  paint(ctx, left, right);
  ctx.restore();
}

function band(chart, stay, fill) {
  const top = chart.valToPos(-0.09, "y", true);
  const height = chart.valToPos(-0.27, "y", true) - top;
  within(chart, stay, top, height, (ctx, left, right) => {
    Object.assign(ctx, { fillStyle: stay.open ? theme("card") : fill, strokeStyle: fill, lineWidth: 2 * devicePixelRatio }).fill();
    if (!stay.open) return;
    ctx.beginPath();
    for (let x = left - height; x < right; x += 6 * devicePixelRatio) {
      ctx.moveTo(x, top + height);
      ctx.lineTo(x + height, top);
    }
    ctx.stroke();
  });
}

function marks(chart, { alerts }) {
  const { ctx, bbox } = chart;
  ctx.save();
  ctx.beginPath();
  for (const x of alerts.map((alert) => chart.valToPos(alert.x, "x", true)).filter((place) => place >= bbox.left)) {
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
  }
  ctx.setLineDash([4 * devicePixelRatio, 3 * devicePixelRatio]);
  Object.assign(ctx, { strokeStyle: theme("alarm"), lineWidth: 1.5 * devicePixelRatio }).stroke();
  ctx.restore();
}
