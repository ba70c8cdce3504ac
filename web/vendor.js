// Rebuilds vendor/ from the pinned packages: `npm ci && npm run vendor`.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const contents = `
  export { axisBottom, axisLeft } from "d3-axis";
  export { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
  export { geoEqualEarth, geoPath } from "d3-geo";
  export { scaleLinear, scaleUtc } from "d3-scale";
  export { select } from "d3-selection";
  export { zoom, zoomIdentity } from "d3-zoom";
  export { feature } from "topojson-client";
  export { default as world } from "world-atlas/countries-110m.json";`;

const { metafile } = await build({
  stdin: { contents, resolveDir: "." },
  outfile: "vendor/d3.js",
  globalName: "d3",
  bundle: true,
  minify: true,
  metafile: true,
});

const folders = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/[^/]+/) ?? []));
const notices = [...folders].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(
  "vendor/LICENSES.txt",
  `${notices.join("\n\n")}\n\nThe outlines are from Natural Earth (public domain).\n`,
);
