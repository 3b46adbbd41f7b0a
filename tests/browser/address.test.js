import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { frame, made, openOutput } from "./browser.js";
import { addressOf, boxOf, chooseRow, click, drawn, eventsOf, go, lookDown } from "./page.js";
import { MARKUP, namesIn, press, showSlowCall, SLOW_CAPTION, table, textOf } from "./page.js";

const slow = eventsOf("shop")(SLOW_CAPTION);

/**
 * All that the address is to bring back.
 * @param {import("playwright-core").Page} page
 */
async function sight(page) {
  const timeline = (await lookDown(page)).map(({ text }) => text);
  const rest = await page.evaluate(() => ({
    controls: [...document.querySelectorAll("input, select")].map((/** @type {any} */ each) =>
      each.type === "checkbox" ? each.checked : each.value,
    ),
    text: document.querySelector("main")?.innerText,
    frames: [...document.querySelectorAll(".frame")].map((each) => each.outerHTML),
    paper: getComputedStyle(document.body).backgroundColor,
  }));
  return { timeline, ...rest };
}

test("Back, reload and a copied link bring the view back", async (t) => {
  const page = await openOutput(t, "shop.html");
  const first = await sight(page);
  await showSlowCall(page);
  await press(page, "Flame graph");
  await (await frame(page, "fetch")).click();
  await page.keyboard.press("/");
  await page.keyboard.type("nap ");
  await page.getByLabel("Measure").selectOption("blocked");
  await click(page.locator("#system"));
  await press(page, "Light or dark");
  await page.mouse.move(0, 0);
  const view = await sight(page);
  assert.deepEqual(view.controls, [false, "blocked", "nap "]);
  assert.notEqual(view.paper, first.paper);
  assert.match(await textOf(page, "#view .note"), /^Width is .*blocked/);
  assert.deepEqual(await page.locator(".frame.caller").allTextContents(), ["serve", "main", "all"]);
  assert.equal(await textOf(page, ".frame.matched"), "nap");

  await page.reload();
  assert.deepEqual(await sight(page), view);
  const fragment = await page.evaluate(() => location.hash);
  await t.test("in another tab", async (inner) => {
    const copy = await openOutput(inner, "shop.html", { fragment });
    assert.deepEqual(await sight(copy), view);
  });

  await page.bringToFront();
  await press(page, "Functions");
  await page.evaluate(() => history.back());
  await page.locator(".frames").waitFor();
  await page.mouse.move(0, 0);
  assert.deepEqual(await sight(page), view);

  page.removeAllListeners("request");
  await page.goto(pathToFileURL(made("other.html")).href);
  await page.evaluate(() => void setTimeout(() => history.back()));
  await page.locator(".frames").waitFor();
  assert.deepEqual(await sight(page), view);
});

test("nonsense in the address is ignored", async (t) => {
  const page = await openOutput(t, "shop.html", { fragment: "#%zz&&=&tab=__proto__" });
  const plain = await sight(page);
  assert.ok(plain.frames.length && plain.timeline.length);
  const keys =
    "tab measure function call line range thread window zoom compared tree focus hide system sort lock theme";
  for (const value of [MARKUP, "constructor", "99999", "9e99~1", "99999.99999"]) {
    const pairs = keys.split(" ").map((key) => [key, value]);
    await go(
      page,
      `${new URLSearchParams(value === "9e99~1" ? pairs.filter(([key]) => /range|window/.test(key)) : pairs)}`,
    );
    assert.deepEqual(await sight(page), plain, value);
  }

  await go(page, "tab=functions");
  const names = await namesIn(page, "Functions");
  await go(page, "tab=functions&sort=junk");
  assert.deepEqual(await namesIn(page, "Functions"), names);
  await go(page, `tab=functions&sort=Max&range=${slow.begin}~${slow.end}`);
  assert.equal(await textOf(page, '[aria-label="Functions"] [aria-sort]'), "Self");

  for (const tab of ["flame", "tree", "functions", "locks", "source"]) {
    await go(
      page,
      `tab=${tab}&range=1e17~1e18&window=1e17~1e18&search=${encodeURIComponent(MARKUP)}(`,
    );
    assert.doesNotMatch(await textOf(page, "main"), /NaN|undefined|Infinity/);
  }
});

test("every view fits 390 pixels, and the theme follows the system or the button", async (t) => {
  const viewport = { width: 390, height: 800 };
  const paper = () => getComputedStyle(document.body).backgroundColor;
  const page = await openOutput(t, "shop.html", { viewport, dark: true, fragment: "#theme=junk" });
  const dark = await page.evaluate(paper);
  await press(page, "Light or dark");
  assert.equal((await addressOf(page)).theme, "light");
  assert.notEqual(await page.evaluate(paper), dark);

  await press(page, "Locks");
  const waited = await boxOf(table(page, "Locks").locator("th", { hasText: "Waited" }));
  assert.ok(waited.right < viewport.width - 12, "a lock's time is in sight");

  await press(page, "Functions");
  await chooseRow(page, "Functions", "serve");
  await page.getByLabel("Search").fill("serve");
  for (const tab of ["Flame graph", "Call tree", "Functions", "Locks", "Source"]) {
    await press(page, tab);
    await drawn(page);
    const covered = await page.evaluate(() => {
      const controls = [...document.querySelectorAll(".bar :is(button, input, select)")];
      const boxes = controls.map((each) => each.getBoundingClientRect());
      const meet = (/** @type {DOMRect} */ a, /** @type {DOMRect} */ b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
      return [
        ...(document.documentElement.scrollWidth > innerWidth ? ["the page"] : []),
        ...controls
          .filter((_, i) => boxes.some((other, j) => i !== j && meet(boxes[i], other)))
          .map((each) => each.outerHTML),
      ];
    });
    assert.deepEqual(covered, [], tab);
  }
  const callee = await boxOf(table(page, "Source").locator("button").first());
  const code = await boxOf(table(page, "Source").locator("td").last());
  assert.ok(callee.width > 25, "a call site names its callee");
  assert.ok(code.left < viewport.width / 2, "the text has half of the width");
});
