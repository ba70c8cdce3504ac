// The report and the live page in headless Chromium. GROUNDSWELL names the binary, and CHROMIUM the browser.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "../browser.js";

const binary = resolve(process.env.GROUNDSWELL ?? "../target/debug/groundswell");
const browser = await launch();
const cwd = mkdtempSync(join(tmpdir(), "groundswell-"));
after(() => browser.close().then(() => rmSync(cwd, { recursive: true })));

const run = (...args) => execFileSync(binary, args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: 1e8 });
const file = (name) => pathToFileURL(join(cwd, name)).href;
const archive = run("demo", "--archive");
run("demo", "--report", "demo.html");

/** Opens a page, and fails the test at any error in its console, any dialog, or any request to another place. */
async function open(t, url, options) {
  const [page, faults] = [await browser.newPage(options), []];
  page.setDefaultTimeout(15000);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  await page.goto(url);
  return page;
}

const rows = (page) => page.locator("#list .row").allTextContents();
const headline = (page) => page.locator("#detail h2").textContent();
async function clear(page) {
  await page.click("button[type=reset]");
  await page.locator("#count", { hasNotText: " of " }).waitFor();
}

test("the report searches, filters and opens an event", async (t) => {
  const page = await open(t, file("demo.html"));
  await page.fill("[name=search]", "BRONZE bell");
  assert.equal((await rows(page)).length, 1);
  await clear(page);
  await page.fill("[name=entity]", "quarrendon");
  assert.match((await rows(page)).join("\n"), /^.*Quarrendon.*$/);
  await clear(page);
  await page.fill("[name=since]", "2031-03-10");
  await page.fill("[name=until]", "2031-03-11");
  assert.match((await rows(page))[0], /Skerrivane/);
  await clear(page);
  await page.locator("#map circle", { hasText: "Harrowgild" }).click();
  assert.match((await rows(page)).join("\n"), /^.*Vantrell.*$/);
  await clear(page);
  await page.locator("#list .row", { hasText: /flood/i }).first().click();
  assert.match(await headline(page), /Brindlemouth/);
  assert.match(await page.textContent(".why"), /^Flagged for \d+ independent reports.*Detected on 5 Mar 2031/);
  for (const part of [
    "rect.observed",
    ".expected",
    ".active",
    ".detected",
    ".cloud .own",
    "line.thread",
    ".quotes li",
    ".story .row",
  ]) {
    assert.ok(await page.locator(`#detail ${part}`).count(), part);
  }
});

test("it works by keyboard alone", async (t) => {
  const page = await open(t, file("demo.html"));
  await page.keyboard.press("/");
  await page.keyboard.type("ottavia");
  const [first, axis] = [await headline(page), await page.textContent("#timeline .axis")];
  const tabTo = async (selector) => {
    for (let left = 40; !(await page.locator(`${selector}:focus`).count()); left--) {
      assert.ok(left, `Tab never reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo("#timeline");
  for (const key of "+++") await page.keyboard.press(key);
  assert.notEqual(await page.textContent("#timeline .axis"), axis);
  await tabTo("#list .row");
  await page.keyboard.press("ArrowDown");
  assert.notEqual(await headline(page), first);
  await tabTo("#keep");
  await page.keyboard.press("Enter");
  assert.equal(await page.getAttribute("#keep:focus", "aria-pressed"), "true");
});

test("it fits a phone, in the dark", async (t) => {
  const page = await open(t, file("demo.html"), { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await red()) < 50);
  await page.click("#theme");
  assert.ok((await red()) > 200);
});

test("tune reads the verdicts that it exports", async (t) => {
  const page = await open(t, file("demo.html"));
  for (const [at, verdict] of ["#dismiss", "#keep", "#dismiss", "#keep"].entries()) {
    await page.locator("#list .row").nth(at).click();
    await page.click(verdict);
  }
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  await download.saveAs(join(cwd, "feedback.jsonl"));
  writeFileSync(join(cwd, "posts.jsonl"), archive);
  const tuned = JSON.parse(run("tune", "posts.jsonl", "--feedback=feedback.jsonl", "--trials=3", "--format=json"));
  assert.equal(tuned.fitted_items + tuned.held_out_items, 4);
});

test("markup and script links in documents stay text", async (t) => {
  const markup = "</script><script>alert(1)</script><!--<img src=x onerror=alert(2)>";
  const posts = archive
    .trim()
    .split("\n")
    .map((line, at) => {
      const post = JSON.parse(line);
      const url = post.text.includes("ferry") ? "javascript:alert(3)" : `https://news.example/${at}`;
      // The reader takes real markup out of a text, and turns this into the characters.
      const text = `${post.text} &lt;/script&gt;&lt;script&gt;alert(4)&lt;/script&gt;`;
      return JSON.stringify({ ...post, text, url, id: `${markup}${at}`, source: `${markup}${post.source}` });
    });
  writeFileSync(join(cwd, "hostile.jsonl"), posts.join("\n"));
  run("detect", "hostile.jsonl", "--report", "hostile.html");
  const page = await open(t, file("hostile.html"));
  await page.fill("[name=search]", "ferry");
  const quotes = await page.textContent(".quotes");
  assert.ok(quotes.includes(markup) && quotes.includes("javascript:alert(3)"), quotes);
  assert.deepEqual([await page.locator("a, img").count(), await page.locator("script").count()], [0, 2]);
  await page.fill("[name=search]", "warehouse");
  assert.match(await page.locator(".quotes a").first().getAttribute("href"), /^https:\/\/news\.example\/\d+$/);
});

test("a report of no events, and one of stored events, open", async (t) => {
  run("demo", "--entity", "Nobody", "--report", "none.html");
  assert.equal(await (await open(t, file("none.html"))).textContent("#count"), "0 events");
  writeFileSync(join(cwd, "stored.jsonl"), archive);
  run("watch", "stored.jsonl", "--state", "state", "--finish");
  run("events", "--state", "state", "--topic", "ferry", "--report", "stored.html");
  assert.match(await headline(await open(t, file("stored.html"))), /Skerrivane/);
  assert.ok(readFileSync(join(cwd, "stored.html"), "utf8").includes("Mike Bostock"), "the licences are there");
});

test("the live page shows an event that begins after it has opened", async (t) => {
  const watch = spawn(binary, ["watch", "--serve", "0", "--period", "1h"], { stdio: ["pipe", "ignore", "pipe"] });
  process.on("exit", () => watch.kill("SIGKILL"));
  const [url] = String(await once(watch.stderr, "data")).match(/http:\S+/);
  after(() => watch.stdin.end());
  const page = await open(t, url);
  await page.locator("#live", { hasText: "Live" }).waitFor();
  const cut = archive.lastIndexOf("\n", archive.indexOf("2031-03-10T")) + 1;
  watch.stdin.write(archive.slice(0, cut));
  await page.locator("#list .row", { hasText: "Quarrendon" }).first().click();
  assert.match(await headline(page), /Quarrendon/);
  await page.fill("[name=search]", "Skerrivane");
  assert.deepEqual(await rows(page), []);
  watch.stdin.write(archive.slice(cut));
  await page.locator("#detail h2", { hasText: "Skerrivane" }).waitFor();
  await page.close();
});
