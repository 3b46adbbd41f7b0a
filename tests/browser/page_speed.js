// Measures scratch.html for tests/bench/page.py, and writes the milliseconds to scratch.json.
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { made, openOutput } from "./browser.js";

/** Zooms from the whole run down to single calls, and pans at each level. Returns each frame's time. */
async function moveAbout() {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("#timeline canvas"));
  const { left, top, width } = canvas.getBoundingClientRect();
  const place = { clientX: left + width / 2, clientY: top + 60, cancelable: true };
  /** @type {() => Promise<number>} */
  const nextFrame = () =>
    new Promise((done) => requestAnimationFrame(() => done(performance.now())));
  const times = [];
  for (let step = 0; step < 150; step++) {
    const start = nextFrame();
    const turn = step % 3 ? { deltaX: step % 2 ? 40 : -40 } : { deltaY: -30, ctrlKey: true };
    canvas.dispatchEvent(new WheelEvent("wheel", { ...place, ...turn }));
    await nextFrame();
    // Reading a pixel makes the browser finish the drawing.
    canvas.getContext("2d")?.getImageData(0, 0, 1, 1);
    times.push(performance.now() - (await start));
  }
  return times;
}

test("the page's speed", async (t) => {
  // The browser's warning about reading pixels is no fault of the page's.
  const page = await openOutput({ after: () => {} }, "scratch.html", {
    viewport: { width: 1920, height: 1080 },
  });
  t.after(() => page.close());
  const usable = await page.evaluate(async () => {
    while (!document.querySelector(".frame")) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now();
  });
  const frames = await page.evaluate(moveAbout);
  await page.waitForURL(/window=/);
  writeFileSync(made("scratch.json"), JSON.stringify({ usable, frames }));
});
