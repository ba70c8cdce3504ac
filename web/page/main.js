// The page's state: the events, the filters, the chosen event and the reader's verdicts.

const PAGE_ROWS = 50;
const SUGGESTIONS = 300;
/** A live page is redrawn at most this often, in milliseconds. */
const REDRAW = 500;
const ORDERS = {
  rank: (a, b) => a.rank - b.rank,
  increase: (a, b) => b.increase - a.increase,
  documents: (a, b) => b.documents - a.documents,
  oldest: (a, b) => a.from - b.from,
  newest: (a, b) => b.from - a.from,
};

const form = $("filters");
const regions = new Intl.DisplayNames("en", { type: "region" });
const state = { events: new Map(), ranked: [], shown: [], rows: PAGE_ROWS, chosen: location.hash.slice(1) };
const verdicts = new Map(remembered("verdicts") ?? []);
const drawTimeline = timeline((event) => choose(event, true));
const drawMap = map((name) => filter("place", name));

// A browser may deny a page its storage. Then verdicts last until the page is closed.
function remembered(name) {
  try {
    return JSON.parse(localStorage.getItem(`groundswell ${name}`));
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(`groundswell ${name}`, JSON.stringify(value));
  } catch {}
}

function admit(event) {
  state.events.set(event.id, Object.assign(event, { from: Date.parse(event.start), to: Date.parse(event.end) }));
}

const names = (event) => event.entities.map(({ name }) => name);
function places({ place, entities }) {
  const country = /^[A-Z]{2}$/.test(place?.country) && place.country !== "ZZ" && regions.of(place.country);
  const named = entities.filter(({ kind }) => kind === "location").map(({ name }) => name);
  return [...new Set([place?.name, country, ...named].filter(Boolean))];
}

function matcher() {
  const { search, entity, place, since, until } = Object.fromEntries(new FormData(form));
  const words = fold(search).split(/\s+/).filter(Boolean);
  const text = (event) =>
    (event.text ??= fold(
      [event.id, event.headline, names(event), event.keywords, event.quotes.map((it) => it.text)].join(" "),
    ));
  const has = (list, event, wanted) =>
    !wanted.trim() || list(event).some((name) => ` ${fold(name)}`.includes(` ${fold(wanted.trim())}`));
  return (event) =>
    !(event.to < Date.parse(since) || event.from >= Date.parse(until) + DAY) &&
    has(names, event, entity) &&
    has(places, event, place) &&
    words.every((word) => text(event).includes(word));
}

const chosenEvent = () => state.events.get(state.chosen) ?? state.shown[0];

function row(event) {
  const verdict = verdicts.get(event.id)?.verdict;
  const facts = [
    dates.format(new Date(event.peak)),
    count(event.documents, "document"),
    names(event).slice(0, 3).join(", "),
    { keep: "kept", dismiss: "dismissed" }[verdict],
  ];
  const properties = {
    type: "button",
    className: `row ${verdict ?? ""}`,
    value: event.id,
    ariaCurrent: String(event === chosenEvent()),
  };
  // The list is one stop for Tab, and the arrow keys move within it.
  const button = el(
    "button",
    { ...properties, tabIndex: -1, onclick: () => choose(event, true) },
    el("span", { className: "rank" }, String(event.rank)),
    el("span", { dir: "auto" }, event.headline),
    el("span", { className: "muted" }, facts.filter(Boolean).join(" · ")),
  );
  return el("li", {}, button);
}

const currentRow = (list) => list.querySelector("[aria-current=true]") ?? list.querySelector(".row");

function renderChoice() {
  const [event, { run, shown }] = [chosenEvent(), state];
  const [focused, list] = [document.activeElement, document.activeElement.closest("#list, .story")];
  $("list").replaceChildren(...shown.slice(0, state.rows).map(row));
  $("more").hidden = shown.length <= state.rows;
  const verdict = verdicts.get(event?.id)?.verdict;
  const story = state.ranked.filter((other) => other.story === event?.story).sort(ORDERS.oldest);
  // A live page leaves the panel alone while its event stays the same.
  const subject = [event, event?.rank, verdict, story.length, innerWidth];
  if (subject.some((part, at) => part !== state.subject?.[at])) {
    showDetail(event, { run, story, verdict, row, judge, filter, back: () => currentRow($("list"))?.focus() });
  }
  state.subject = subject;
  for (const each of document.querySelectorAll("#list, .story")) currentRow(each)?.setAttribute("tabindex", 0);
  if (!focused.isConnected) {
    const again = list ? document.querySelector(`${list.id ? "#list" : ".story"} [aria-current=true]`) : $(focused.id);
    (again ?? $("detail")).focus({ preventScroll: true });
  }
  drawTimeline({
    ...run,
    events: shown.toSorted(form.order.value === "increase" ? ORDERS.increase : ORDERS.rank),
    chosen: event,
    span: state.span,
  });
  const judged = [...verdicts.keys()].filter((id) => state.events.has(id)).length;
  Object.assign($("export"), { hidden: !judged, textContent: `Export ${count(judged, "verdict")}` });
}

function renderFiltered() {
  const { ranked } = state;
  state.shown = ranked.filter(matcher()).sort(ORDERS[form.order.value]);
  const all = count(ranked.length, "event");
  $("count").textContent = state.shown.length < ranked.length ? `${number(state.shown.length)} of ${all}` : all;
  renderChoice();
  // The map is far down the page, so the rest is painted first.
  requestAnimationFrame(() => setTimeout(() => drawMap(state.shown)));
}

function renderAll() {
  const { run } = state;
  const merit = run.ranking === "increase" ? ORDERS.increase : (a, b) => b.score - a.score;
  state.ranked = [...state.events.values()];
  if (run.live) state.ranked.sort(merit).forEach((event, at) => (event.rank = at + 1));
  const times = [...run.volume.map(([time]) => time), ...state.ranked.flatMap((event) => [event.from, event.to])];
  const [first, last] = times.length ? [least(times), greatest(times)] : [Date.now(), Date.now()];
  state.span = [first, last + run.period];
  document.title = $("title").textContent = times.length
    ? `Events, ${dates.formatRange(first, last)}`
    : "No documents yet";
  const cut = run.events > state.ranked.length ? `; this page has ${number(state.ranked.length)} of them` : "";
  $("summary").textContent =
    `Groundswell found ${count(run.events, "event")} in ${count(run.documents, "document")}${cut}. Times are in UTC.`;
  const table = ([title, rows]) =>
    el(
      "div",
      {},
      el("h3", {}, title),
      el(
        "dl",
        {},
        rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
      ),
    );
  $("run").replaceChildren(...run.facts.map(table));
  renderFiltered();
}

function choose(event, reveal) {
  state.chosen = event.id;
  history.replaceState(null, "", `#${event.id}`);
  renderChoice();
  const { top } = $("detail").getBoundingClientRect();
  if (reveal && (top < 0 || top > innerHeight - 200)) $("detail").scrollIntoView();
}

function refilter() {
  Object.assign(state, { rows: PAGE_ROWS, chosen: null });
  $("list").scrollTop = 0;
  renderFiltered();
}

function filter(name, value) {
  form[name].value = value;
  refilter();
  form[name].focus();
}

function judge({ id, headline, evidence }, verdict) {
  if (verdicts.get(id)?.verdict === verdict) verdicts.delete(id);
  else verdicts.set(id, { verdict, id, headline, evidence });
  remember("verdicts", [...verdicts]);
  renderChoice();
}

function suggest(list, values) {
  const frequent = [...group(state.ranked.flatMap(values), (value) => value)].sort((a, b) => b[1].length - a[1].length);
  $(list).replaceChildren(...frequent.slice(0, SUGGESTIONS).map(([value]) => el("option", { value })));
}

function setRun(run) {
  state.run = {
    ...run,
    period: run.period_seconds * 1000,
    volume: run.volume.map(([time, documents]) => [time * 1000, documents]),
  };
}

function load({ run, events }) {
  setRun(run);
  state.events.clear();
  events.forEach(admit);
  renderAll();
}

/** Takes the server's events, then its changes. The browser resumes a broken stream by itself. */
async function follow() {
  const status = (text) => Object.assign($("live"), { hidden: false, textContent: text });
  const report = await fetch("api/report")
    .then((response) => response.json())
    .catch(() => null);
  if (!report) return (status("Disconnected"), setTimeout(follow, 3000));
  load(report);
  const changes = new EventSource(`api/changes?after=${report.position}`);
  let timer;
  const on = (name, take) =>
    changes.addEventListener(name, ({ data }) => {
      take(JSON.parse(data));
      timer ??= setTimeout(() => ((timer = null), renderAll()), REDRAW);
    });
  on("run", setRun);
  on("change", (event) => {
    if (event.change !== "merged") return admit(event);
    state.events.delete(event.id);
    if (state.chosen === event.id) state.chosen = event.into;
  });
  on("gone", ({ id }) => state.events.delete(id));
  changes.addEventListener("reset", () => (changes.close(), follow()));
  changes.onopen = () => status("● Live");
  changes.onerror = () => {
    status("Disconnected");
    if (changes.readyState === EventSource.CLOSED) setTimeout(follow, 3000);
  };
}

form.oninput = refilter;
form.onsubmit = (event) => event.preventDefault();
form.onreset = () => setTimeout(refilter);
form.entity.onfocus = () => suggest("entities", names);
form.place.onfocus = () => suggest("places", places);
$("more").onclick = () => ((state.rows += 4 * PAGE_ROWS), renderChoice());
$("export").onclick = () => {
  const lines = [...verdicts.values()].filter(({ id }) => state.events.has(id)).map((it) => `${JSON.stringify(it)}\n`);
  el("a", { href: URL.createObjectURL(new Blob(lines)), download: "feedback.jsonl" }).click();
};
$("theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  remember("theme", (style.colorScheme = dark ? "light" : "dark"));
};
document.documentElement.style.colorScheme = remembered("theme") ?? "";
document.onkeydown = (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const item = event.target.closest("li:has(.row)");
  const next = { ArrowDown: item?.nextSibling, ArrowUp: item?.previousSibling }[event.key];
  if (event.key === "/") form.search.focus();
  else if (next)
    (choose(state.events.get(next.firstChild.value)), document.activeElement.scrollIntoView({ block: "nearest" }));
  else return;
  event.preventDefault();
};
onhashchange = () => ((state.chosen = location.hash.slice(1)), renderChoice());
onresize = () => state.run && renderFiltered();

const embedded = JSON.parse($("data").textContent);
if (embedded) load(embedded);
else follow();
