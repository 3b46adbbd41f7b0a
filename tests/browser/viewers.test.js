// Each viewer must show the calls of the trace, as forp's dump lists them: none dropped or moved.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { made, openViewer } from "./browser.js";

const CATAPULT = "/usr/share/go-1.19/src/cmd/trace/static";
const SPEEDSCOPE = new URL("node_modules/speedscope/dist/release/index.html", import.meta.url);

/** @typedef {string[]} Calls a thread's calls in order, as "DEPTH NAME" */

/** @param {Calls[]} threads */
function assertShowsTheTrace(threads) {
  /** @type {{stack: {level: number, function: string}[]}} */
  const { stack } = JSON.parse(readFileSync(made("scene.forp"), "utf8"));
  /** @type {Calls[]} */
  const expected = [];
  for (const call of stack.slice(1)) {
    if (call.level === 1) expected.push([]);
    expected.at(-1)?.push(`${call.level - 1} ${call.function}`);
  }
  assert.ok(expected.flat().length > 1000);
  assert.deepEqual(threads.filter((calls) => calls.length).sort(), expected.sort());
}

/** @param {import("node:test").TestContext} t */
function openCatapult(t) {
  const polyfill = `<script src="${CATAPULT}/webcomponents.min.js"></script>`;
  writeFileSync(
    made("catapult.html"),
    polyfill + readFileSync(`${CATAPULT}/trace_viewer_full.html`),
  );
  return openViewer(t, `file://${made("catapult.html")}`);
}

test("flows and counters in Chrome's trace viewer", async (t) => {
  const page = await openCatapult(t);
  const shown = await page.evaluate(
    (text) => {
      const { tr } = /** @type {any} */ (window);
      const model = new tr.Model();
      new tr.importer.Import(model).importTraces([text]);
      return {
        warnings: model.importWarnings,
        arrows: model.flowEvents.map(
          (/** @type {any} */ flow) => `${flow.startSlice.title} > ${flow.endSlice.title}`,
        ),
        counters: model
          .getAllCounters()
          .map((/** @type {any} */ counter) => `${counter.name}: ${counter.totals}`),
      };
    },
    readFileSync(made("pipeline.json"), "utf8"),
  );
  assert.deepEqual(shown, {
    warnings: [],
    arrows: ["submit > lookup", "submit > lookup", "submit > lookup"],
    counters: ["submitted: 0.5,1.5,2.5"],
  });
});

test("Chrome's trace viewer", async (t) => {
  const page = await openCatapult(t);
  const { threads, warnings } = await page.evaluate(
    (text) => {
      const { tr } = /** @type {any} */ (window);
      const model = new tr.Model();
      new tr.importer.Import(model).importTraces([text]);
      /** @type {(slice: any, depth: number) => Calls} */
      const walk = (slice, depth) =>
        slice.args.paused_ns
          ? []
          : [
              `${depth} ${slice.title}`,
              ...slice.subSlices.flatMap((/** @type {any} */ child) => walk(child, depth + 1)),
            ];
      return {
        warnings: model.importWarnings,
        threads: model
          .getAllThreads()
          .map((/** @type {any} */ thread) =>
            thread.sliceGroup.topLevelSlices.flatMap((/** @type {any} */ root) => walk(root, 0)),
          ),
      };
    },
    readFileSync(made("scene.json"), "utf8"),
  );
  assert.deepEqual(warnings, []);
  assertShowsTheTrace(threads);
});

test("the DevTools Performance panel", async (t) => {
  const page = await openViewer(t, "devtools://devtools/bundled/devtools_app.html?panel=timeline");
  await page.locator("input[type=file]").first().setInputFiles(made("scene.json.gz"));
  const threads = await page.evaluate(async (module) => {
    const { model } = (await import(module)).TimelinePanel.TimelinePanel.instance();
    for (let wait = 0; !model.parsedTrace() && wait < 600; wait++) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    const { processes, entryToNode } = model.parsedTrace().data.Renderer;
    return [...processes.values()]
      .flatMap((process) => [...process.threads.values()])
      .map(({ entries }) =>
        entries
          .filter((/** @type {any} */ entry) => entry.ph === "X")
          .map((/** @type {any} */ entry) => `${entryToNode.get(entry)?.depth} ${entry.name}`),
      );
  }, "./panels/timeline/timeline.js");
  assertShowsTheTrace(threads);
});

test("speedscope", async (t) => {
  const page = await openViewer(t, SPEEDSCOPE.href);
  await page.locator("input[type=file]").setInputFiles(made("scene.json.gz"));
  await page.waitForFunction(() => document.title.includes("scene"));
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Export").click(),
  ]);
  /** @type {{shared: {frames: {name: string}[]}, profiles: {events: {type: string, frame: number}[]}[]}} */
  const { shared, profiles } = JSON.parse(readFileSync(await download.path(), "utf8"));
  const threads = profiles.map(({ events }) => {
    let depth = 0;
    return events.flatMap(({ type, frame }) => {
      depth += type === "O" ? 1 : -1;
      return type === "O" ? [`${depth - 1} ${shared.frames[frame].name.split(" {")[0]}`] : [];
    });
  });
  assertShowsTheTrace(threads);
});
