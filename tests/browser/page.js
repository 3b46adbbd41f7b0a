// Reads the page of `ctrace html` as a user sees it, and asks the command for the same figures.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { made } from "./browser.js";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {{name: string, ph: string, tid: number, begin: number, end: number, args: any}} Event
 */

export const MARKUP = "</script><img id=injected src=x>";
export const SLOW_CAPTION = `order 7 of ${MARKUP}`;
export const CLERK = "<b id=injected>";
export const SHOP_FILE = `shop${MARKUP}.c`;
/** Has room for all of the shop's lanes. */
export const TALL = { width: 1280, height: 1200 };

/** @type {Record<string, number>} */
const UNITS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, B: 1, KiB: 2 ** 10, MiB: 2 ** 20 };

/** @param {string[]} words */
function ctrace(...words) {
  const program = process.env.CTRACE ?? "ctrace";
  return JSON.parse(execFileSync(program, words, { cwd: made("."), encoding: "utf8" }));
}

/** @param {string[]} words */
export const ask = (...words) => ctrace(...words, "--format=json");

/**
 * The functions of `ctrace report`, by name.
 * @param {string[]} words
 * @returns {Map<string, any>}
 */
export function reported(...words) {
  return new Map(ask("report", ...words).functions.map((/** @type {any} */ f) => [f.name, f]));
}

/**
 * Finds the calls, marks and counter values of `ctrace export`, by name or caption.
 * @param {string} trace
 */
export function eventsOf(trace) {
  /** @type {Event[]} */
  const events = ctrace("export", trace).traceEvents.map((/** @type {any} */ event) => ({
    ...event,
    begin: Math.round(event.ts * 1000),
    end: Math.round((event.ts + (event.dur ?? 0)) * 1000),
  }));
  return (/** @type {string} */ text) => {
    const event = events.find(({ name, args }) => name === text || args?.caption === text);
    assert.ok(event, `${trace} has no ${text}`);
    return event;
  };
}

/**
 * The first amount in a text is `amount`, to the digits that it has.
 * @param {string | null | undefined} text
 * @param {number} amount
 */
export function assertShows(text, amount, slack = 0) {
  const [, digits, places = "", unit] =
    text?.match(/(-?[\d,]+(?:\.(\d+))?)(?: (ns|us|ms|s|B|KiB|MiB)\b)?/) ?? [];
  const scale = UNITS[unit] ?? 1;
  const error = Math.abs(Number(digits?.replaceAll(",", "")) * scale - amount);
  assert.ok(error <= (0.501 * scale) / 10 ** places.length + slack, `${text} for ${amount}`);
}

/**
 * Each row's cells by their headings. The first is also `name`.
 * @param {Page} page
 * @param {string} label
 * @returns {Promise<Record<string, string>[]>}
 */
export function rowsOf(page, label) {
  return table(page, label).evaluate((/** @type {HTMLTableElement} */ { rows: [head, ...rows] }) =>
    rows.map(({ cells }) => ({
      name: cells[0].textContent,
      level: cells[0].parentElement?.getAttribute("aria-level") ?? "",
      ...Object.fromEntries([...cells].map((td, i) => [head.cells[i].textContent, td.textContent])),
    })),
  );
}

/** @type {(page: Page, label: string) => import("playwright-core").Locator} */
export const table = (page, label) => page.locator(`table[aria-label="${label}"]`);

/** @type {(page: Page, label: string) => Promise<string[]>} */
export const namesIn = async (page, label) => (await rowsOf(page, label)).map(({ name }) => name);

/** @type {(page: Page, selector: string) => Promise<string>} */
export const textOf = async (page, selector) =>
  (await page.locator(selector).allTextContents()).join("\n");

/**
 * Clicks with the mouse, without Playwright's wait for several still frames, which is slow.
 * @param {import("playwright-core").Locator} locator
 */
export async function click(locator) {
  const [x, y] = await locator.evaluate((element) => {
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { left, top, width, height } = element.getClientRects()[0];
    return [left + width / 2, top + height / 2];
  });
  await locator.page().mouse.click(x, y);
}

/** @type {(page: Page, text: string) => Promise<void>} */
export const press = (page, text) => click(page.locator("button", { hasText: text }).first());

/** @type {(page: Page, label: string, name: string) => Promise<void>} */
export const chooseRow = (page, label, name) =>
  click(table(page, label).getByText(name, { exact: true }).first());

/**
 * Goes by the table of functions to the slow order, in the timeline.
 * @param {Page} page
 */
export async function showSlowCall(page) {
  await press(page, "Functions");
  await chooseRow(page, "Functions", "serve");
  await click(page.locator("#panel li", { hasText: SLOW_CAPTION }).locator("button"));
}

/** @param {Page} page */
export function drawn(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/**
 * As if the user had edited the address.
 * @param {Page} page
 * @param {string} fragment
 */
export async function go(page, fragment) {
  await page.evaluate((hash) => {
    // Leaving the page has it write out what it has put off.
    dispatchEvent(new Event("beforeunload"));
    if (new URL(hash, location.href).hash === location.hash) return;
    location.hash = hash;
    return new Promise((done) => addEventListener("hashchange", () => done(0), { once: true }));
  }, `#${fragment}`);
  await drawn(page);
}

/** @param {Page} page */
export async function addressOf(page) {
  const hash = await page.evaluate(() => (dispatchEvent(new Event("beforeunload")), location.hash));
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

/** @param {Page} page */
export async function windowOf(page) {
  const [begin, end] = ((await addressOf(page)).window ?? "").split("~").map(Number);
  return { begin, end, span: end - begin };
}

/**
 * Moves a pointer down the timeline, and lists the tooltips, each with the place where it is
 * centred and the colours that lie under it.
 * @param {Page} page
 * @param {number} across from 0 to 1
 */
export async function lookDown(page, across = 0.5) {
  await drawn(page);
  return page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas, share) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const x = Math.floor(share * width);
    const tooltip = /** @type {HTMLElement} */ (document.querySelector(".timeline-tooltip"));
    const copy = /** @type {any} */ (new OffscreenCanvas(1, height).getContext("2d"));
    copy.drawImage(canvas, -x, 0);
    const { data } = copy.getImageData(0, 0, 1, height);
    /** @type {{lines: string[], text: string, x: number, y: number, colours: string[]}[]} */
    const things = [];
    for (let y = 0, last = ""; y < height; y++) {
      canvas.dispatchEvent(
        new PointerEvent("pointermove", { clientX: left + x, clientY: Math.ceil(top + y) }),
      );
      const lines = tooltip.hidden ? [] : [...tooltip.children].map((line) => line.textContent);
      const text = lines.join("\n");
      if (text && text !== last) things.push({ lines, text, x: left + x, y: top + y, colours: [] });
      if (!(last = text)) continue;
      const under = things[things.length - 1];
      under.y += 0.5;
      const [red, green, blue, alpha] = data.slice(4 * y, 4 * y + 4);
      if (alpha)
        under.colours.push(`rgb(${red}, ${green}, ${blue}${alpha < 255 ? ` / ${alpha}` : ""})`);
    }
    canvas.dispatchEvent(new PointerEvent("pointerleave"));
    return things.map((each) => ({ ...each, x: Math.round(each.x), y: Math.round(each.y) }));
  }, across);
}

/**
 * What the timeline has in the middle of these times, when they fill it.
 * @param {Page} page
 * @param {{begin: number, end: number}} times
 */
export async function lookAt(page, { begin, end }, more = "") {
  await go(page, `window=${begin}~${end}${more}`);
  return lookDown(page);
}

/**
 * @template {{text: string}} Thing
 * @param {Thing[]} things
 * @param {string} start
 */
export function thing(things, start) {
  const found = things.find(
    ({ text }) => text.startsWith(start) && !/^[a-z]/.test(text.slice(start.length)),
  );
  assert.ok(found, `no ${start} among ${JSON.stringify(things.map(({ text }) => text))}`);
  return found;
}

/**
 * @param {Page} page
 * @param {string} name of a colour in the style sheets
 */
export function colour(page, name) {
  return page.evaluate((variable) => {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `var(--${variable})`;
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
  }, name);
}

/**
 * @param {Page} page
 * @param {import("./browser.js").Point} from
 * @param {number} pixels to the right
 */
export async function drag(page, { x, y }, pixels) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + pixels, y, { steps: 2 });
  await page.mouse.up();
}

/** @param {import("playwright-core").Locator} locator */
export function boxOf(locator) {
  return locator.evaluate((element) => {
    const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
    return { left, right, top, bottom, width, height };
  });
}
