// A headless browser for the tests. tests/e2e/outputs/test_browser.py makes the files that they open.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

/** @typedef {{x: number, y: number}} Point */

export const BROWSER = process.env.CTRACE_BROWSER ?? "chromium";
export const HOSTILE_CAPTION = `request 7 from "'</script><img id=injected src=x>]]>&amp;`;
export const HOSTILE_NAME = "</script><b id=injected>";

/** @param {string} name */
export function made(name) {
  return join(process.env.CTRACE_OUTPUTS ?? ".", name);
}

/** @param {string} program */
function find(program) {
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  assert.ok(path, `${program} is not installed`);
  return path;
}

/**
 * Playwright turns off most background services. The rest get no proxy and can resolve no name.
 * @param {boolean} dark
 */
function launch(dark) {
  const viewport = { width: 1280, height: 800 };
  if (BROWSER === "firefox") {
    return firefox.launchPersistentContext("", {
      // This channel speaks WebDriver BiDi, and so needs no patched Firefox.
      channel: "moz-firefox",
      executablePath: find("firefox-esr"),
      viewport,
      firefoxUserPrefs: {
        "network.dns.disabled": true,
        "network.proxy.type": 0,
        "network.trr.mode": 5,
        "network.captive-portal-service.enabled": false,
        "dom.push.connection.enabled": false,
        // The driver hears nothing of a page that Back takes from the cache.
        "browser.sessionhistory.max_total_viewers": 0,
        // Playwright lets files read each other, which a user's Firefox does not.
        "security.fileuri.strict_origin_policy": true,
        // Headless Firefox would say that it has no mouse. 6 is a fine pointer that hovers.
        "ui.primaryPointerCapabilities": 6,
        "ui.allPointerCapabilities": 6,
        "layout.css.prefers-color-scheme.content-override": dark ? 0 : 1,
      },
    });
  }
  assert.equal(BROWSER, "chromium", "CTRACE_BROWSER must be chromium or firefox");
  // DevTools opens only in a persistent context.
  return chromium.launchPersistentContext("", {
    executablePath: find("chromium"),
    viewport,
    colorScheme: dark ? "dark" : "light",
    args: ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
}

// Firefox ignores emulateMedia(), so the dark scheme is a second browser, started when needed.
const lightContext = await launch(false);
/** @type {ReturnType<typeof launch> | undefined} */
let darkContext;
after(async () => {
  await lightContext.close();
  await (await darkContext)?.close();
});

/**
 * @param {import("node:test").TestContext} test
 * @param {string} url
 */
export async function openViewer(test, url) {
  const page = await lightContext.newPage();
  test.after(() => page.close());
  await page.goto(url);
  return page;
}

// Firefox tells the driver of no request for a file, nor of one that the page's policy blocks.
function logHiddenRequests() {
  document.addEventListener("securitypolicyviolation", (event) => console.error(event.blockedURI));
  for (const type of ["load", "error"]) {
    const log = (/** @type {Event} */ { target }) => {
      if (!(target instanceof Element)) return;
      for (const { localName, value } of target.attributes) {
        if (/^(src|href|data)$/.test(localName) && !/^(data|blob):/.test(value))
          console.error(value);
      }
    };
    document.addEventListener(type, log, { capture: true });
  }
}

/**
 * The test fails if the file logs an error, asks for anything else, or gains users' markup.
 * @param {{after: (check: () => Promise<void>) => void}} test
 * @param {string} name
 * @param {{fragment?: string, dark?: boolean, viewport?: {width: number, height: number}}} options
 */
export async function openOutput(test, name, { fragment = "", dark = false, viewport } = {}) {
  const context = dark ? await (darkContext ??= launch(true)) : lightContext;
  const page = await context.newPage();
  const url = pathToFileURL(made(name)).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (request) => request.url().split("#")[0] === url || faults.push(request.url()),
  );
  test.after(async () => {
    const injected = await page.locator("#injected, parsererror").count();
    await page.close();
    assert.deepEqual(faults, []);
    assert.equal(injected, 0, "the file gained markup");
  });
  if (BROWSER === "firefox") await page.addInitScript(logHiddenRequests);
  if (viewport) await page.setViewportSize(viewport);
  await page.goto(url + fragment);
  return page;
}

const DOWN = { type: "pointerDown", button: 0 };
const UP = { type: "pointerUp", button: 0 };
const moveTo = (/** @type {Point} */ { x, y }) => ({ type: "pointerMove", x, y });

/**
 * Playwright has no public way to send a BiDi command, so this depends on its version.
 * @param {import("playwright-core").Page} page
 * @param {string} pointerType
 * @param {object[][]} pointers the actions of each
 */
async function performInFirefox(page, pointerType, pointers) {
  const session = /** @type {any} */ (page)._connection.toImpl(page).delegate._session;
  await session.send("input.performActions", {
    context: session.sessionId,
    actions: pointers.map((actions, index) => ({
      type: "pointer",
      id: `${pointerType} ${index}`,
      parameters: { pointerType },
      actions,
    })),
  });
}

/**
 * Firefox counts clicks only within one command, and Playwright's dblclick() sends several.
 * @param {import("playwright-core").Page} page
 * @param {Point} point
 */
export async function doubleClick(page, point) {
  if (BROWSER === "chromium") return page.mouse.dblclick(point.x, point.y);
  await page.mouse.move(point.x, point.y);
  await performInFirefox(page, "mouse", [[moveTo(point), DOWN, UP, DOWN, UP]]);
}

/**
 * Puts each finger down at its first point, moves all in step through the rest, and lifts them.
 * Playwright's own touchscreen only taps, and in Firefox does nothing.
 * @param {import("playwright-core").Page} page
 * @param {...Point[]} fingers paths of the same length
 */
export async function touch(page, ...fingers) {
  if (BROWSER === "firefox") {
    const actions = fingers.map((path) => {
      const [first, ...rest] = path.map(moveTo);
      return [first, DOWN, ...rest, UP];
    });
    return performInFirefox(page, "touch", actions);
  }
  const session = await page.context().newCDPSession(page);
  for (const step of fingers[0].keys()) {
    await session.send("Input.dispatchTouchEvent", {
      type: step ? "touchMove" : "touchStart",
      touchPoints: fingers.map((path, id) => ({ x: path[step].x, y: path[step].y, id })),
    });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await session.detach();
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
