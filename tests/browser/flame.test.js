import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { frame, HOSTILE_CAPTION, HOSTILE_NAME, made, openOutput, touch } from "./browser.js";
import { boxOf } from "./page.js";

/** @param {import("playwright-core").Page} page */
const tooltip = (page) => page.locator(".tooltip text").allTextContents();

/**
 * But for the outline of the frame under the pointer.
 * @param {{width: number}} one
 * @param {{width: number}} other
 */
function assertAsWide(one, other) {
  assert.ok(Math.abs(one.width - other.width) < 2, `${one.width} against ${other.width}`);
}

/** @param {RegExp} pattern */
function foldedShare(pattern, file = "scene.folded") {
  const lines = readFileSync(made(file), "utf8").trim().split("\n");
  const weigh = (/** @type {string[]} */ some) =>
    some.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  return weigh(lines.filter((line) => pattern.test(line))) / weigh(lines);
}

test("widths are the shares of the folded stacks", async (t) => {
  const page = await openOutput(t, "scene.svg");
  const [all, query] = [await frame(page, "all"), await frame(page, "query")];
  assert.ok(Math.abs(query.width / all.width - foldedShare(/;query/)) < 0.002);
  assert.ok(query.y < all.y);
});

test("a click zooms, and the button and Escape reset", async (t) => {
  const page = await openOutput(t, "scene.svg");
  const before = await frame(page, "render");
  for (const reset of [
    () => page.getByText("Reset zoom").click(),
    () => page.keyboard.press("Escape"),
  ]) {
    await before.click();
    assertAsWide(await frame(page, "render"), await frame(page, "all"));
    assert.equal(await page.getByLabel("query", { exact: true }).count(), 0);
    await reset();
    assertAsWide(await frame(page, "render"), before);
  }
});

test("search gives the matched share, counting nested matches once", async (t) => {
  const page = await openOutput(t, "scene.svg");
  /** @type {[string, RegExp][]} */
  const searches = [
    ["^(render|wait_us)$", /;(render|wait_us)/],
    ["DATABASE", /;query/],
    ["request 7 ", /;handle/],
    ["nothing(", /nothing/],
  ];
  await page.keyboard.press("/");
  for (const [query, stacks] of searches) {
    await page.keyboard.press("Control+A");
    await page.keyboard.type(query);
    const share = (100 * foldedShare(stacks)).toFixed(1);
    const manner = query.startsWith("^") ? " as a pattern" : "";
    assert.equal(await page.locator("output").textContent(), `Matched${manner}: ${share}% of all`);
    assert.equal((await page.locator(".matched").count()) > 0, share !== "0.0");
  }
});

test("a tooltip has the numbers, the place and hostile captions as text", async (t) => {
  const page = await openOutput(t, "scene.svg");
  await (await frame(page, "handle")).point();
  const lines = await tooltip(page);
  assert.match(lines.join("\n"), /^handle\n.*scene\.c:\d+\ncalls +40\ntotal .*%\)\nself .*%\)\n/s);
  assert.ok(lines.some((line) => line.endsWith(HOSTILE_CAPTION)));
  assert.equal(await page.locator(".frame.highlight").getAttribute("aria-label"), "handle");
});

test("the keyboard walks and zooms", async (t) => {
  const page = await openOutput(t, "calls.svg");
  await page.locator(".frames").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowLeft"]) {
    await page.keyboard.press(key);
  }
  assert.equal((await tooltip(page))[0], HOSTILE_NAME);
  await page.keyboard.press("Enter");
  const [all, zoomed] = [await frame(page, "all"), await frame(page, HOSTILE_NAME)];
  assertAsWide(zoomed, all);
  assert.ok(zoomed.y > all.y, "--inverted hangs from the top");
});

test("a tall graph opens at its root, with the toolbar in sight", async (t) => {
  const page = await openOutput(t, "tall.svg");
  await page.waitForFunction(() => document.querySelector("#header")?.hasAttribute("transform"));
  for (const box of [
    await frame(page, "all"),
    await page.getByLabel("Search frames").boundingBox(),
  ]) {
    assert.ok(box && box.y >= 0 && box.y + box.height <= 800);
  }

  await page.locator(".frames").evaluate((graph) => {
    for (let i = 0; i < 60; i++)
      graph.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
  });
  await page.waitForFunction(
    () =>
      document.querySelector("#header")?.getAttribute("transform") === `translate(0 ${scrollY})`,
  );
  const [header, selected] = [
    await boxOf(page.locator("#header")),
    await boxOf(page.locator(".selected")),
  ];
  assert.ok(
    selected.top >= header.bottom - 1 && selected.top < 200,
    `${selected.top} is not just below ${header.bottom}`,
  );
});

test("a differential graph is red where a function grew", async (t) => {
  const page = await openOutput(t, "diff.svg");
  const fills = await page
    .getByLabel("mix")
    .locator("rect")
    .evaluateAll((rects) => rects.map((rect) => rect.getAttribute("fill") ?? ""));
  const redness = fills.map((fill) => parseInt(fill.slice(1, 3), 16) - parseInt(fill.slice(5), 16));
  assert.ok(Math.max(...redness) > 100);
  await (await frame(page, "render")).point();
  assert.match((await tooltip(page)).join("\n"), /total .*, was .* \(\+/);
});

test("a differential graph shows the paths that are gone", async (t) => {
  const page = await openOutput(t, "gone.svg");
  assert.deepEqual(await page.locator(".frame.gone").allTextContents(), ["dropped"]);
  await (await frame(page, "dropped")).point();
  assert.match((await tooltip(page)).join("\n"), /total +0, was 1 \(-1\).*no new run took/s);
});

test("a C++ name shrinks to fit, and grows when zoomed", async (t) => {
  const page = await openOutput(t, "long_names.svg");
  const find = page.getByLabel(/::find</);
  assert.equal(await find.textContent(), "Table::find");
  assert.equal(await page.getByLabel(/::insert/).textContent(), "insert");
  await find.click();
  assert.equal(await find.textContent(), await find.getAttribute("aria-label"));
});

test("a C++ debug build can be searched and read", async (t) => {
  const page = await openOutput(t, "debug.svg");
  const search = page.getByLabel("Search frames");
  /** @type {[string, RegExp][]} */
  const searches = [
    ["operator*", /operator\*/],
    ["operator()", /operator\(\)\(/],
    ["operator++ ", /operator\+\+/],
  ];
  for (const [query, stacks] of searches) {
    await search.fill(query);
    const share = (100 * foldedShare(stacks, "debug.folded")).toFixed(1);
    assert.equal(await page.locator("output").textContent(), `Matched: ${share}% of all`);
    assert.equal(await page.locator(".matched").count(), 1);
  }

  const step = page.getByLabel(/step</);
  const name = (await step.getAttribute("aria-label")) ?? "";
  await (await frame(page, name)).point();
  assert.ok(name.length > 400);
  assert.equal((await page.locator(".tooltip .name").allTextContents()).join(""), name);

  assert.equal(await page.getByLabel("needle()").count(), 0);
  await search.fill("needle");
  assert.ok((await frame(page, "needle()")).width >= 2);
  await page.keyboard.press("Enter");
  assertAsWide(await frame(page, "needle()"), await frame(page, "all"));
});

test("at 390 pixels no control is covered, and a tap shows the tooltip", async (t) => {
  const page = await openOutput(t, "scene.svg", { viewport: { width: 390, height: 700 } });
  await page.getByLabel("Search frames").fill("query");
  assert.equal(await page.locator(".heading").textContent(), "");
  let edge = 0;
  for (const control of await page.locator(".flame-toolbar > *").all()) {
    const { left, right } = await boxOf(control);
    assert.ok(left >= edge - 1 && right <= 390, `${left} to ${right}`);
    edge = right;
  }
  const before = await frame(page, "query");
  const finger = [{ x: Math.round(before.x + before.width / 2), y: Math.round(before.y + 8) }];
  await touch(page, finger);
  assert.equal(await page.locator(".tooltip .name").textContent(), "query");
  const { left, right } = await boxOf(page.locator(".tooltip rect"));
  assert.ok(left >= 0 && right <= 390);
  assertAsWide(await frame(page, "query"), before);
});
