// All that is known of one event.

/** Only the strongest links of each keyword are drawn, or every graph would be complete. */
const LINKS_OF_KEYWORD = 2;

function why(event) {
  const { observed, expected, documents } = event;
  const increase = observed / expected;
  const usual = expected < 0.1 ? "almost none" : `about ${number(expected)}`;
  const rise = expected >= 0.1 && increase >= 1.5 ? ` (a rise of ${number(increase)} times)` : "";
  const reports = count(observed, "independent report");
  const reason =
    increase >= 1.5
      ? `Flagged for ${reports}, where its words would usually bring ${usual}${rise}.`
      : `Flagged because ${count(documents, "document")} tell of the same thing, though its words were about as frequent as usual.`;
  const delay = duration(Math.max(0, Date.parse(event.detected) - event.from));
  const reach =
    documents > observed && increase >= 1.5 ? ` Copies and repeats bring it to ${count(documents, "document")}.` : "";
  return `${reason}${reach} Detected on ${moment(event.detected)}, ${delay} after its first document.`;
}

function profileChart(svg, event, { period, volume }) {
  const [width, floor] = [svg.node().clientWidth, 130];
  const detected = Date.parse(event.detected);
  const periods = event.periods.map((pair) => pair.map(Date.parse));
  const [first, last] = [Date.parse(event.profile[0][0]), Math.max(event.to, detected, periods.at(-1)?.[1] ?? 0)];
  const length = barLength(period, last - first, 48);
  const margin = Math.max(2 * length, (last - first) * 0.08);
  const x = d3.scaleUtc([first - margin, last + margin], [34, width - 16]);
  const column = (at) => event.profile.map((level) => [Date.parse(level[0]), level[at]]);
  const observed = bars(column(2), length, period);
  // The expectation is a fixed share of the stream, also in the periods in which the event had no document.
  const [own, stream] = [column(3), new Map(volume)];
  const total = (values) => values.reduce((sum, value) => sum + value, 0);
  // In a long profile, only the latest entries are sure to be single periods.
  const latest = own.slice(-32);
  const share = total(latest.map(([, value]) => value)) / total(latest.map(([time]) => stream.get(time) ?? NaN));
  const around = volume.filter(([time]) => time >= first - margin - length && time <= last + margin + length);
  const expected = bars(
    share >= 0 ? around.map(([time, documents]) => [time, documents * share]) : own,
    length,
    period,
  );
  const y = d3
    .scaleLinear([0, Math.max(1, greatest([...observed, ...expected].map(([, value]) => value)))], [floor, 8])
    .nice(3);
  x.clamp(true);
  svg.attr("height", floor + 24);
  for (const [start, end] of periods) {
    // A document that is dated to the day stands for all of that day.
    const close = Math.max(end, greatest(own.map(([time]) => time).filter((time) => time <= end)) + period);
    draw(svg, "rect", { class: "active", x: x(start), width: Math.max(2, x(close) - x(start)), height: floor });
  }
  for (const [time, value] of observed) {
    const size = {
      x: x(time),
      width: Math.max(1, x(time + length) - x(time) - 1),
      y: y(value),
      height: floor - y(value),
    };
    draw(svg, "rect", { class: "observed", ...size })
      .append("title")
      .text(`${moment(time)}: ${count(value, "report")}`);
  }
  const steps = expected.map(
    ([time, value], at) =>
      `${expected[at - 1]?.[0] === time - length ? "L" : "M"}${x(time)},${y(value)}H${x(time + length)}`,
  );
  draw(svg, "path", { class: "expected", d: steps.join("") });
  draw(svg, "line", { class: "detected", x1: x(detected), x2: x(detected), y2: floor });
  const ticks = y.ticks(3).filter(Number.isInteger);
  draw(svg, "g", { class: "axis", transform: "translate(34,0)" }).call(
    d3.axisLeft(y).tickValues(ticks).tickFormat(y.tickFormat(3, "~s")).tickSizeOuter(0),
  );
  timeAxis(svg, x, floor);
  const key = (colour, text) => el("span", {}, el("i", { style: `background: var(--${colour})` }), text);
  const keys = [
    key("accent", `Reports in ${duration(length)}`),
    key("ink", "Expected"),
    key("soft", "Active"),
    key("warm", "Detected"),
  ];
  svg.node().after(el("p", { className: "muted legend" }, keys));
}

function keywordGraph(svg, { keywords, graph }) {
  const [width, height] = [svg.node().clientWidth, 200];
  const nodes = graph.documents.map((documents, at) => ({ word: shorten(keywords[at], 18), documents }));
  const all = graph.links.map(([source, target, together]) => {
    const either = nodes[source].documents + nodes[target].documents - together;
    return { source, target, strength: together / either };
  });
  all.sort((a, b) => b.strength - a.strength);
  const strongest = (at) => all.filter((link) => link.source === at || link.target === at).slice(0, LINKS_OF_KEYWORD);
  const links = [...new Set(nodes.flatMap((_, at) => strongest(at)))];
  d3.forceSimulation(nodes)
    .force("link", d3.forceLink(links).distance(60))
    .force("apart", d3.forceManyBody().strength(-160))
    .force("room", d3.forceCollide(32))
    .force("x", d3.forceX().strength(0.12))
    .force("y", d3.forceY().strength(0.2))
    .stop()
    .tick(200);
  const fit = (values, range) => d3.scaleLinear([least(values), greatest(values)], range);
  const [x, y] = [
    fit(
      nodes.map((node) => node.x),
      [44, width - 44],
    ),
    fit(
      nodes.map((node) => node.y),
      [26, height - 12],
    ),
  ];
  svg.attr("height", height);
  for (const { source, target, strength } of links) {
    draw(svg, "line", {
      class: "thread",
      x1: x(source.x),
      y1: y(source.y),
      x2: x(target.x),
      y2: y(target.y),
      "stroke-width": 0.5 + 2.5 * strength,
    });
  }
  const most = greatest(graph.documents);
  for (const node of nodes)
    draw(svg, "circle", {
      class: "observed",
      cx: x(node.x),
      cy: y(node.y),
      r: 2 + 5 * Math.sqrt(node.documents / most),
    });
  for (const node of nodes)
    draw(svg, "text", { class: "halo", x: x(node.x), y: y(node.y) - 10, "text-anchor": "middle" }).text(node.word);
}

/** The event's own words and those of its topic, the most telling largest and in the middle. */
function cloud({ keywords, topic }) {
  const own = new Set(keywords.map(fold));
  const word = (className, largest) => (text, at) => ({ text, className, size: 12 + largest / (1 + at * 0.45) });
  const words = [
    ...keywords.map(word("own", 20)),
    ...topic.filter((text) => !own.has(fold(text))).map(word("muted", 9)),
  ];
  const arranged = [];
  words.sort((a, b) => b.size - a.size).forEach((it, at) => (at % 2 ? arranged.push(it) : arranged.unshift(it)));
  const span = ({ text, className, size }) => el("span", { className, style: `font-size: ${size}px` }, text);
  return el("p", { className: "cloud" }, arranged.map(span));
}

function quote({ text, time, source, url }) {
  const link =
    /^https?:\/\//i.test(url ?? "") &&
    el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, shorten(url, 60));
  const credit = [moment(time), source].filter(Boolean).join(" · ");
  return el(
    "li",
    {},
    el("p", { dir: "auto" }, text),
    el("p", { className: "muted" }, credit, url && " · ", link || url),
  );
}

/** Fills the panel. `page` gives the run, the event's story, and what its buttons do. */
function showDetail(event, page) {
  if (!event) return $("detail").replaceChildren(el("p", { className: "muted" }, "No event to show."));
  const button = (text, onclick, more) => el("button", { type: "button", onclick, ...more }, text);
  const verdict = (value, text) =>
    button(text, () => page.judge(event, value), { id: value, ariaPressed: String(page.verdict === value) });
  const chart = (label) => d3.select($("detail")).append("svg").attr("role", "img").attr("aria-label", label);
  const [profile, graph] = [
    chart("Observed against expected reports over time"),
    chart("Keywords that occur together"),
  ];
  const part = (title, ...content) => el("div", {}, el("h3", {}, title), ...content);
  const entity = ({ name, kind }) =>
    button([name, kind !== "other" && el("span", { className: "muted" }, ` ${kind}`)], () =>
      page.filter("entity", name),
    );
  const facts = [`No. ${event.rank}`, dates.formatRange(event.from, event.to), event.place?.name, `id ${event.id}`];
  const parts = [
    el("h2", { dir: "auto" }, event.headline),
    el("p", { className: "muted" }, facts.filter(Boolean).join(" · ")),
    el("p", { className: "why" }, why(event)),
    el(
      "div",
      { className: "chips" },
      verdict("keep", "Keep"),
      verdict("dismiss", "Dismiss"),
      button("Back to the list", page.back, { id: "back" }),
    ),
    part("Observed against expected", profile.node()),
    event.entities.length && part("Entities", el("div", { className: "chips" }, event.entities.map(entity))),
    event.keywords.length &&
      el(
        "div",
        { className: "pair" },
        part(event.topic.length ? "Its words, and its topic's in grey" : "Its words", cloud(event)),
        part("Keyword graph", graph.node()),
      ),
    part(
      `Evidence: ${event.quotes.length} of ${count(event.documents, "document")}`,
      el("ul", { className: "quotes" }, event.quotes.map(quote)),
    ),
    page.story.length > 1 &&
      part(
        `Its story: ${count(page.story.length, "event")}`,
        el("ol", { className: "story" }, page.story.map(page.row)),
      ),
  ];
  $("detail").replaceChildren(...parts.filter(Boolean));
  profileChart(profile, event, page.run);
  const [story, own] = [".story", ".story [aria-current=true]"].map((selector) => document.querySelector(selector));
  if (own) story.scrollTop = own.offsetTop - story.offsetTop - story.clientHeight / 3;
  if (event.keywords.length) keywordGraph(graph, event);
}
