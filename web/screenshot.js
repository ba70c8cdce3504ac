// Times the opening of a report and takes its picture: node screenshot.js REPORT.html OUT.png [WIDTH HEIGHT [dark]]
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const [report, path, width = 1280, height = 1000, colorScheme = "light"] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: { width: Number(width), height: Number(height) }, colorScheme });
page.on("pageerror", (error) => console.error(error));
await page.goto(pathToFileURL(report).href);
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
console.log(`${Math.round(await page.evaluate(painted))} ms to show ${await page.textContent("#count")}`);
await page.screenshot({ path });
await browser.close();
