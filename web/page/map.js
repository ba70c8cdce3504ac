// A circle for each place, as large as its events' documents.

/** The map shows at least this many degrees around the places, so that a coast is in sight. */
const MAP_MARGIN = 6;
const MAP_LABELS = 14;

function map(choosePlace) {
  const svg = d3.select("#map");
  const countries = d3.feature(d3.world, d3.world.objects.countries);
  const [land, marks] = [draw(svg, "path", { class: "land" }), svg.append("g")];
  let places = [];
  const zoom = zoomable(svg, $("map-controls"), render).scaleExtent([0.2, 60]);

  function render(transform) {
    land.attr("transform", transform);
    marks.selectChildren().remove();
    const width = svg.node().clientWidth;
    const size = Math.min(1, Math.max(0.5, (width * transform.k) / 900));
    const [most, labelled] = [places[0]?.documents, []];
    for (const { name, events, documents, point } of places) {
      const [[cx, cy], r] = [transform.apply(point), (3 + 17 * Math.sqrt(documents / most)) * size];
      const circle = draw(marks, "circle", { class: "mark", cx, cy, r }).on("click", () => choosePlace(name));
      circle.append("title").text(`${name}: ${count(events.length, "event")}\n${events[0].headline}`);
      const clear = labelled.every(([x, y]) => Math.abs(x - cx) > 90 || Math.abs(y - (cy - r - 3)) > 14);
      const inside = Math.min(cx, width - cx) > 3.5 * name.length && cy > r + 14 && cy < svg.attr("height");
      if (inside && clear && labelled.length < MAP_LABELS) labelled.push([cx, cy - r - 3, name]);
    }
    for (const [x, y, name] of labelled)
      draw(marks, "text", { class: "halo", x, y, "text-anchor": "middle" }).text(name);
  }

  return (events) => {
    const placed = events.filter((event) => event.place);
    $("where").hidden = !placed.length;
    if (!placed.length) return;
    $("map-note").textContent = `${count(placed.length, "event")} with a place`;
    const width = svg.node().clientWidth;
    const height = Math.min(460, Math.round(width * 0.62));
    places = [...group(placed, ({ place }) => `${place.latitude} ${place.longitude}`).values()].map((events) => {
      const documents = events.reduce((sum, event) => sum + event.documents, 0);
      return { ...events[0].place, events, documents };
    });
    places.sort((a, b) => b.documents - a.documents);
    const coordinates = places.flatMap(({ longitude, latitude }) =>
      [-MAP_MARGIN, MAP_MARGIN].map((margin) => [
        Math.max(-180, Math.min(180, longitude + margin)),
        Math.max(-90, Math.min(90, latitude + margin)),
      ]),
    );
    const projection = d3.geoEqualEarth().fitSize([width, height], { type: "MultiPoint", coordinates });
    for (const place of places) place.point = projection([place.longitude, place.latitude]);
    svg.attr("height", height);
    zoom.extent([
      [0, 0],
      [width, height],
    ]);
    land.attr("d", d3.geoPath(projection)(countries));
    render(svg.property("__zoom"));
  };
}
