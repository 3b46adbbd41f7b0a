import assert from "node:assert/strict";
import { test } from "node:test";
import { frame, HOSTILE_CAPTION, HOSTILE_NAME, openOutput } from "./browser.js";

/**
 * @param {import("playwright-core").Page} page
 * @param {string} table
 */
const names = (page, table) => page.locator(`${table} td:first-child`).allTextContents();

test("the table sorts and filters", async (t) => {
  const page = await openOutput(t, "scene.html");
  const table = page.locator("#functions");
  assert.equal((await names(page, "#functions"))[0], "wait_us");
  await table.getByRole("button", { name: "Calls" }).click();
  assert.deepEqual((await names(page, "#functions")).slice(0, 2), ["tiny", HOSTILE_NAME]);
  await table.getByRole("button", { name: "Calls" }).click();
  assert.equal((await names(page, "#functions")).at(-1), "tiny");
  await page.getByLabel("Filter functions").fill("^re");
  assert.deepEqual(await names(page, "#functions"), ["render"]);
  assert.match(
    (await page.locator("#groups tbody tr").first().textContent()) ?? "",
    /^(database|io)40.* ms$/,
  );
  await page.locator("#groups").getByRole("button", { name: "database" }).click();
  assert.deepEqual(await names(page, "#functions"), ["query"]);
});

test("a group's total is called a bound once paths are merged", async (t) => {
  for (const [file, heading] of Object.entries({ scene: "Total", deep: "Total, at least" })) {
    const page = await openOutput(t, `${file}.html`);
    assert.equal(await page.locator("#groups thead th").last().textContent(), heading);
  }
});

test("the keyboard goes from a function to its callees and callers", async (t) => {
  const page = await openOutput(t, "scene.html");
  assert.deepEqual(await names(page, "#callees"), ["query", "render"]);
  await page.locator("#callees").getByRole("button", { name: "query" }).press("Enter");
  assert.equal(await page.locator("#detail h2").textContent(), "query");
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await page.locator("#detail h2").textContent(), "handle");
});

test("a function has its histogram and slowest calls", async (t) => {
  const page = await openOutput(t, "scene.html");
  const bars = await page
    .locator(".histogram div")
    .evaluateAll((all) => all.map((bar) => Number(bar.getAttribute("title")?.split(": ")[1])));
  assert.equal(
    bars.reduce((sum, calls) => sum + calls),
    40,
  );
  assert.equal(await page.locator(".caption").first().textContent(), HOSTILE_CAPTION);
  assert.match((await page.locator("#facts").textContent()) ?? "", /killed by SIGABRT/);
});

test("the flame graph changes measure, and chooses what is clicked", async (t) => {
  const page = await openOutput(t, "scene.html");
  await page.getByLabel("Measure").selectOption("calls");
  assert.ok((await frame(page, "tiny")).width > (await frame(page, "all")).width / 2);
  await (await frame(page, "render")).click();
  assert.equal(await page.locator("#detail h2").textContent(), "render");
});

test("it fits a narrow window, in light and dark", async (t) => {
  const viewport = { width: 360, height: 700 };
  const background = () => getComputedStyle(document.body).backgroundColor;
  const light = await (await openOutput(t, "scene.html", { viewport })).evaluate(background);
  const page = await openOutput(t, "scene.html", { viewport, dark: true });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.notEqual(await page.evaluate(background), light);
  await page.getByText("Light or dark").click();
  assert.equal(await page.evaluate(background), light);
});

test("counted calls have no durations, and estimates are marked", async (t) => {
  const page = await openOutput(t, "counted.html");
  const calls = (/** @type {string} */ name) =>
    page.locator("#functions tr", { hasText: name }).locator("td").nth(1).textContent();
  assert.equal(await calls("step"), "2,000,000");
  assert.match((await calls("leaf")) ?? "", /^~[\d,]+$/);
  await page.locator("#functions").getByRole("button", { name: "leaf" }).click();
  assert.match((await page.locator("#detail").textContent()) ?? "", /Timed calls: .*--every-call/);
  assert.equal(await page.locator("#detail .histogram").count(), 0);
});
