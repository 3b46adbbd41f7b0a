// Playwright skips some commands in Firefox without a word, so these show that browser.js works.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { doubleClick, made, openOutput, touch } from "./browser.js";

/** @param {string} body */
const html = (body) => `<!doctype html><meta charset="utf-8">${body}`;
/** @param {string} body */
const svg = (body) => `<svg xmlns="http://www.w3.org/2000/svg">${body}</svg>`;

writeFileSync(made("other.svg"), svg(""));
writeFileSync(
  made("pad.html"),
  html(`<div style="position: fixed; inset: 0; touch-action: none"></div><script>
    var seen = [];
    for (const type of ["pointerdown", "pointerup", "click", "dblclick", "wheel"]) {
      addEventListener(type, (event) => {
        seen.push([type, event.pointerType, event.ctrlKey && "Ctrl", event.x].filter(Boolean).join(" "));
        if (type === "wheel") event.preventDefault();
      }, { passive: false });
    }</script>`),
);

/**
 * Waits for the last of the events, since a browser may deliver input late.
 * @param {import("playwright-core").Page} page
 * @param {string[]} expected
 */
async function assertSaw(page, expected) {
  await page.waitForFunction(`seen.length >= ${expected.length}`, null, { timeout: 5000 });
  assert.deepEqual(await page.evaluate("seen.splice(0)"), expected);
}

const POLICY = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
/** @type {[string, string, string, RegExp][]} */
const FAULTS = [
  ["a logged error", "html", html(`<script>console.error("logged")</script>`), /logged/],
  ["an exception", "svg", svg(`<script>throw new Error("thrown")</script>`), /thrown/],
  ["a request from a page", "html", html(`<img src="other.svg">`), /other\.svg/],
  ["a request from a graph", "svg", svg(`<image href="other.svg"/>`), /other\.svg/],
  ["a missing file", "html", html(`<script src="missing.js"></script>`), /missing\.js/],
  ["a blocked request", "html", html(`${POLICY}<img src="other.svg">`), /other\.svg/],
  ["users' markup", "html", html(`<b id="injected"></b>`), /gained markup/],
];
for (const [fault, extension, text, message] of FAULTS) {
  test(`openOutput() fails on ${fault}`, async () => {
    writeFileSync(made(`fault.${extension}`), text);
    let check = async () => {};
    await openOutput({ after: (hook) => (check = hook) }, `fault.${extension}`);
    await assert.rejects(check, message);
  });
}

test("the mouse drags, turns its wheel and double-clicks", async (t) => {
  const page = await openOutput(t, "pad.html");
  await page.mouse.move(10, 50);
  await page.mouse.down();
  await page.mouse.move(90, 50);
  await page.mouse.up();
  await assertSaw(page, ["pointerdown mouse 10", "pointerup mouse 90", "click mouse 90"]);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await assertSaw(page, ["wheel Ctrl 90"]);
  await doubleClick(page, { x: 200, y: 50 });
  const click = ["pointerdown mouse 200", "pointerup mouse 200", "click mouse 200"];
  await assertSaw(page, [...click, ...click, "dblclick 200"]);
});

test("fingers tap, drag and pinch", async (t) => {
  const page = await openOutput(t, "pad.html");
  const path = (/** @type {number[]} */ ...xs) => xs.map((x) => ({ x, y: 50 }));
  await touch(page, path(20));
  await assertSaw(page, ["pointerdown touch 20", "pointerup touch 20", "click touch 20"]);
  await touch(page, path(100, 150, 200));
  await assertSaw(page, ["pointerdown touch 100", "pointerup touch 200"]);
  await touch(page, path(100, 60, 20), path(200, 250, 300));
  await assertSaw(page, [
    "pointerdown touch 100",
    "pointerdown touch 200",
    "pointerup touch 20",
    "pointerup touch 300",
  ]);
});

test("a file opens at a fragment, in a narrow window, in light and dark", async (t) => {
  for (const dark of [false, true]) {
    const viewport = { width: 390, height: 700 };
    const page = await openOutput(t, "pad.html", { fragment: "#here", dark, viewport });
    const shown = await page.evaluate(() => ({
      fragment: location.hash,
      width: innerWidth,
      dark: matchMedia("(prefers-color-scheme: dark)").matches,
      hover: matchMedia("(hover: hover)").matches,
    }));
    assert.deepEqual(shown, { fragment: "#here", width: 390, dark, hover: true });
  }
});
