// The leading stories of the visible time, a lane each, over the volume of documents.

const LANES = 12;
const MARKS_IN_LANE = 30;

function timeline(choose) {
  const svg = d3.select("#timeline");
  let view;
  const zoom = zoomable(svg, $("timeline-controls"), render);

  function render(transform) {
    const { events, volume, period, chosen, span } = view;
    const width = svg.node().clientWidth;
    const narrow = width < 700;
    const [left, lane] = narrow ? [0, 38] : [Math.min(380, width * 0.32), 25];
    const whole = d3.scaleUtc(span, [left + 12, width - 12]);
    const x = transform.rescaleX(whole);
    const [from, to] = x.domain().map(Number);
    const clamp = (time) => x(Math.min(to, Math.max(from, time)));
    const visible = events.filter((event) => event.to >= from && event.from <= to);
    const stories = [...group(visible, (event) => event.story).values()].slice(0, narrow ? 7 : LANES);
    const floor = Math.max(stories.length, 2) * lane + 62;
    const corners = [
      [left, 0],
      [width, floor],
    ];
    zoom
      .extent(corners)
      .translateExtent(corners)
      .scaleExtent([1, Math.max(1, (span[1] - span[0]) / period / 6)]);
    svg
      .attr("height", floor + 24)
      .selectChildren()
      .remove();

    const most = greatest(stories.flat().map((event) => event.documents));
    stories.forEach((story, index) => {
      const [top, y] = [index * lane, (index + 1) * lane - 12.5];
      if (index % 2 === 0) draw(svg, "rect", { class: "stripe", y: top, width, height: lane, rx: 4 });
      const label = draw(svg, "text", { class: "label", x: 6, y: narrow ? top + 14 : y + 4 });
      label
        .text(shorten(story[0].headline, Math.floor((narrow ? width : left) / 6.6)))
        .on("click", () => choose(story[0]));
      const [x1, x2] = [clamp(least(story.map((it) => it.from))), clamp(greatest(story.map((it) => it.to)))];
      draw(svg, "line", { class: "thread", x1, x2, y1: y, y2: y });
      for (const event of story.slice(0, MARKS_IN_LANE).reverse()) {
        const mark = draw(svg, "g", { class: event === chosen ? "mark chosen" : "mark" }).on("click", () =>
          choose(event),
        );
        mark.append("title").text(`${event.headline}\n${count(event.documents, "document")}`);
        for (const [start, end] of event.periods.map((pair) => pair.map(Date.parse))) {
          draw(mark, "rect", {
            x: clamp(start),
            width: clamp(end) - clamp(start),
            y: y - 2,
            height: 4,
            stroke: "none",
          });
        }
        const peak = Math.max(event.from, Date.parse(event.peak));
        if (peak >= from && peak <= to)
          draw(mark, "circle", { cx: x(peak), cy: y, r: 3 + 8 * Math.sqrt(event.documents / most) });
      }
    });

    const length = barLength(period, to - from, (width - left) / 4);
    const sums = bars(volume, length, period).filter(([time]) => time + length > from && time < to);
    const tallest = Math.max(1, greatest(sums.map(([, sum]) => sum)));
    const outline = sums.map(
      ([time, sum]) => `M${clamp(time)},${floor}v${(-44 * sum) / tallest}H${clamp(time + length)}V${floor}`,
    );
    draw(svg, "path", { class: "volume", d: outline.join("") });
    const note = `All documents: up to ${number(tallest)} in ${duration(length)}`;
    if (sums.length) draw(svg, "text", { class: "note", x: 6, y: floor - (narrow ? 48 : 6) }).text(note);
    timeAxis(svg, x, floor);
  }

  return (next) => {
    view = next;
    render(svg.property("__zoom"));
  };
}
