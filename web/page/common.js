// What every part of the page uses. Text from documents enters the page only as text nodes.

const DAY = 86400e3;
const $ = (id) => document.getElementById(id);

/** An element with these properties and children. */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** Adds an SVG element to a selection. */
function draw(parent, tag, attributes) {
  const shape = parent.append(tag);
  for (const [name, value] of Object.entries(attributes)) shape.attr(name, value);
  return shape;
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const number = (value) => numbers.format(value >= 10 ? Math.round(value) : value);
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
const moment = (time) => `${moments.format(new Date(time))} UTC`;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1).trimEnd()}…` : text);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const duration = (ms) =>
  ms < 3600e3 ? count(Math.round(ms / 60e3), "minute") : ms < DAY ? count(ms / 3600e3, "hour") : count(ms / DAY, "day");

/** The items under each key, in order of first appearance. */
function group(items, key) {
  const groups = new Map();
  for (const item of items) groups.get(key(item))?.push(item) ?? groups.set(key(item), [item]);
  return groups;
}

/** The width of a bar: a round number of periods, such that `span` takes at most `most` bars. */
function barLength(period, span, most) {
  const round = [60e3, 300e3, 900e3, 3600e3, 3 * 3600e3, 6 * 3600e3, 12 * 3600e3, DAY, 7 * DAY];
  const fits = (length) => length % period === 0 && span / length <= most;
  return [period, ...round].find(fits) ?? period * Math.ceil(span / most / period);
}

/** Sums `[time, value]` pairs into bars, aligned to the first. */
function bars(pairs, length, period) {
  const [sums, offset] = [new Map(), pairs.length ? pairs[0][0] % period : 0];
  for (const [time, value] of pairs) {
    const start = Math.floor((time - offset) / length) * length + offset;
    sums.set(start, (sums.get(start) ?? 0) + value);
  }
  return [...sums];
}

function timeAxis(parent, scale, y) {
  const [left, right] = scale.range();
  const label = (time) =>
    time % DAY
      ? time.toISOString().slice(11, 16)
      : dates.format(time).replace(time.getUTCMonth() || time.getUTCDate() > 1 ? / \d+$/ : /^1 /, "");
  const axis = d3
    .axisBottom(scale)
    .ticks(Math.max(2, (right - left) / 100))
    .tickFormat(label)
    .tickSizeOuter(0);
  draw(parent, "g", { class: "axis", transform: `translate(0,${y})` }).call(axis);
}

/** Lets a chart be zoomed and moved by pointer, keyboard and buttons. A plain scroll still moves the page. */
function zoomable(svg, controls, redraw) {
  const zoom = d3.zoom().on("zoom", ({ transform }) => redraw(transform));
  zoom.filter((event) =>
    event.type === "wheel" ? event.ctrlKey : event.touches ? event.touches.length > 1 : !event.button,
  );
  const move = (x, y) => () => svg.call(zoom.translateBy, x / svg.property("__zoom").k, y / svg.property("__zoom").k);
  const actions = {
    "+": () => svg.call(zoom.scaleBy, 2),
    "-": () => svg.call(zoom.scaleBy, 0.5),
    0: () => svg.call(zoom.transform, d3.zoomIdentity),
    ArrowLeft: move(80, 0),
    ArrowRight: move(-80, 0),
    ArrowUp: move(0, 80),
    ArrowDown: move(0, -80),
  };
  svg.call(zoom).on("keydown", (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
  const button = (key, text, ariaLabel) => el("button", { type: "button", ariaLabel, onclick: actions[key] }, text);
  controls.append(button("+", "+", "Zoom in"), button("-", "−", "Zoom out"), button(0, "All", "Show all"));
  return zoom;
}
