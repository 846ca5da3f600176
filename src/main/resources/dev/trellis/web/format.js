// Numbers, times and colours as people read them.
const THEME_COLOURS = 8;
const GOLDEN_ANGLE = 137.508;

export const count = (value) => Math.round(value).toLocaleString("en");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
export const percent = (value) => `${(100 * value).toFixed(1)}%`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const clock = (millis) => new Date(millis).toLocaleTimeString("en-GB");
export const day = (millis) => new Date(millis).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
export const isToday = (millis) => new Date(millis).toDateString() === new Date().toDateString();
export const when = (millis) => (millis === null ? "–" : isToday(millis) ? clock(millis) : `${day(millis)}, ${clock(millis)}`);

/** Users name the states and fields, and may well call one "constructor". */
export const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

export const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Beyond the theme's colours, each hue is far from the one before, and none comes twice. */
export function colour(index) {
  if (index < THEME_COLOURS) return theme(index < 0 ? "muted" : `c${index}`);
  return `hsl(${(index * GOLDEN_ANGLE) % 360} 62% ${[38, 52, 66][index % 3]}%)`;
}
