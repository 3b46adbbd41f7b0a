// Headless Chromium for the tests. tests/e2e/outputs/test_browser.py makes the files that they open.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const HOSTILE_CAPTION = `request 7 from "'</script><img id=injected src=x>]]>&amp;`;
export const HOSTILE_NAME = "</script><b id=injected>";

/** @param {string} name */
export function made(name) {
  return join(process.env.CTRACE_OUTPUTS ?? ".", name);
}

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
assert.ok(executablePath, "chromium is not installed");

// DevTools opens only in a persistent context.
const context = await chromium.launchPersistentContext("", {
  executablePath,
  viewport: { width: 1280, height: 800 },
  args: ["--disable-quic"],
});
after(() => context.close());

/**
 * @param {import("node:test").TestContext} test
 * @param {string} url
 */
export async function openViewer(test, url) {
  const page = await context.newPage();
  test.after(() => page.close());
  await page.goto(url);
  return page;
}

/**
 * The test fails if the file logs an error, asks for anything else, or gains users' markup.
 * @param {import("node:test").TestContext} test
 * @param {string} name
 */
export async function openOutput(test, name) {
  const page = await context.newPage();
  const url = pathToFileURL(made(name)).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  test.after(async () => {
    const injected = await page.locator("#injected, parsererror").count();
    await page.close();
    assert.deepEqual(faults, []);
    assert.equal(injected, 0);
  });
  await page.goto(url);
  return page;
}

/**
 * The widest frame of a function.
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
export async function frame(page, name) {
  const rects = page.getByLabel(name, { exact: true }).and(page.locator(".frame")).locator("rect");
  const boxes = await Promise.all((await rects.all()).map((rect) => rect.boundingBox()));
  const [box] = boxes.sort((a, b) => (b?.width ?? 0) - (a?.width ?? 0));
  assert.ok(box, `no frame of ${name}`);
  const x = box.x + box.width / 2;
  const y = box.y + box.height / 2;
  return { ...box, click: () => page.mouse.click(x, y), point: () => page.mouse.move(x, y) };
}
