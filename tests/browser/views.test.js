import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { frame, HOSTILE_CAPTION, made, openOutput, touch } from "./browser.js";
import { addressOf, ask, assertShows, boxOf, chooseRow, CLERK, click, drag } from "./page.js";
import { eventsOf, go, MARKUP, namesIn, press, reported, rowsOf, SHOP_FILE } from "./page.js";
import { SLOW_CAPTION, table, TALL, textOf, windowOf } from "./page.js";

/** @typedef {import("playwright-core").Page} Page */

const event = eventsOf("shop");
const slow = event(SLOW_CAPTION);
const whole = reported("shop");
/** Both ends cut calls, whose probes' cost the page has to divide. */
const range = [slow.begin + 50e6, event("pay").begin + 30e6];
const probesCost = ask("report", "shop").probe_ns;
const PACK = `pack${MARKUP}`;

/**
 * The table of functions and the flame graph have the figures of `ctrace report` with these options.
 * @param {Page} page
 * @param {string[]} options
 */
async function assertAsReported(page, options, slack = 0) {
  const functions = [...reported("shop", ...options).values()].filter((f) => f.calls || f.total_ns);
  await press(page, "Functions");
  const rows = await rowsOf(page, "Functions");
  assert.deepEqual(rows.map(({ name }) => name).sort(), functions.map(({ name }) => name).sort());
  for (const { name, calls, self_ns, total_ns, allocated_bytes } of functions) {
    const row = rows.find((each) => each.name === name);
    assert.equal(row?.Calls, `${calls}`, name);
    assertShows(row.Self, self_ns, slack);
    assertShows(row.Total, total_ns, slack);
    if (options[0]?.startsWith("--range"))
      assert.match(row.Allocated, /^~/, "it is divided by time");
    else assertShows(row.Allocated, allocated_bytes);
  }
  await press(page, "Flame graph");
  const total = functions.reduce((sum, { self_ns }) => sum + self_ns, 0);
  assertShows((await textOf(page, "#view .note")).split(":")[1], total, slack);
}

test("the shop's views", async (t) => {
  const page = await openOutput(t, "shop.html", { viewport: TALL });

  await t.test("functions and groups are the report's, and sort and filter", async () => {
    assert.equal(await page.title(), `</title>${MARKUP}`);
    assert.equal(await textOf(page, "h1"), `</title>${MARKUP}`);
    await assertAsReported(page, []);
    await press(page, "Functions");
    const bySelf = [...whole.values()].sort((a, b) => b.self_ns - a.self_ns);
    assert.equal((await namesIn(page, "Functions"))[0], bySelf[0].name);
    for (const end of [0, -1]) {
      await click(table(page, "Functions").locator("button", { hasText: "Calls" }));
      const calls = (await rowsOf(page, "Functions")).map((row) => Number(row.Calls));
      assert.equal(calls.at(end), Math.max(...[...whole.values()].map((f) => f.calls)));
    }
    const groups = await rowsOf(page, "Groups");
    assert.equal(groups.length, 3);
    for (const row of groups) {
      const group = ask("report", "shop", "--by=group").rows.find(
        (/** @type {any} */ { name }) => name === row.name,
      );
      assertShows(row.Calls, group.calls);
      assertShows(row.Total, group.total_ns);
    }
    await chooseRow(page, "Groups", "in");
    assert.deepEqual(await namesIn(page, "Functions"), ["fetch"]);
    for (const query of ["^ser", "serve ", "order 7 of"]) {
      await page.getByLabel("Search").fill(query);
      assert.deepEqual(await namesIn(page, "Functions"), ["serve"]);
    }
  });

  await t.test("names stay in sight while the table scrolls sideways", async () => {
    await go(page, "tab=functions");
    const name = table(page, "Functions").locator("td").first();
    const before = await boxOf(name);
    const scrolled = await table(page, "Functions").evaluate(({ parentElement }) => {
      parentElement?.scrollBy(1000, 0);
      return parentElement?.scrollLeft;
    });
    assert.ok(scrolled);
    assert.ok(Math.abs((await boxOf(name)).left - before.left) < 1);
  });

  await t.test("a thread or a range narrows all views", async () => {
    await go(page, "");
    await press(page, CLERK);
    await assertAsReported(page, [`--tid=${event("clerk").tid}`]);
    await click(page.locator(".chip", { hasText: CLERK }));
    const { left, top, width } = await boxOf(page.locator("canvas"));
    const [from, to] = [slow.begin, event("pay").end];
    await go(page, `window=${from}~${to}`);
    await drag(page, { x: Math.round(left + 20), y: Math.round(top + 10) }, Math.round(width) - 40);
    const [begin, end] = (await addressOf(page)).range.split("~").map(Number);
    const pixel = (to - from) / width;
    assert.ok(
      Math.abs(begin - from - 20 * pixel) < 2 * pixel &&
        Math.abs(to - end - 20 * pixel) < 2 * pixel,
    );
    await go(page, `range=${range.join("~")}`);
    await assertAsReported(page, [`--range=${range.join("ns~")}ns`], probesCost);
    await press(page, "Call tree");
    const roots = (await rowsOf(page, "Call tree")).filter(({ level }) => level === "1");
    assertShows(roots.find(({ name }) => name === "main")?.Total, range[1] - range[0], probesCost);
  });

  await t.test("a range's cut calls are called estimates", async () => {
    await go(page, `range=${range.join("~")}`);
    assert.match(await textOf(page, "#caveat"), /cuts a call, its .* can only be estimated/);
    await assertAsReported(page, [`--range=${range.join("ns~")}ns`], probesCost);
  });

  await t.test("focus, hiding and the switch for system code are the report's", async () => {
    await go(page, "tab=functions");
    await chooseRow(page, "Functions", "serve");
    await press(page, "Focus");
    await assertAsReported(page, ["--inside=serve"]);
    await go(page, "tab=functions");
    await chooseRow(page, "Functions", "nap");
    await press(page, "Hide");
    await assertAsReported(page, ["--hide=nap"]);
    await press(page, "Hide nap");
    await click(page.locator("#system"));
    await assertAsReported(page, ["--hide-system"]);
  });

  await t.test("the call tree goes down and up, and follows the chosen function", async () => {
    await go(page, "tab=functions");
    await chooseRow(page, "Functions", PACK);
    await press(page, "Call tree");
    const chosen = table(page, "Call tree").locator('[aria-selected="true"]');
    assert.equal(await chosen.getAttribute("aria-level"), "3");
    if ((await chosen.getAttribute("aria-expanded")) === "false") await chosen.press("ArrowRight");
    const rows = await rowsOf(page, "Call tree");
    const inPack = reported("shop", "--inside=pack*");
    const callees = rows.slice(rows.findIndex(({ name }) => name === PACK));
    for (const name of [PACK, "spin", "nap"]) {
      const row = callees.find((each) => each.name === name);
      assertShows(row?.Total, inPack.get(name).total_ns);
      assertShows(row?.Calls, inPack.get(name).calls);
    }

    await press(page, "Bottom-up");
    await click(table(page, "Call tree").locator("tr", { hasText: "spin" }).locator(".twisty"));
    const up = await rowsOf(page, "Call tree");
    const callers = up.filter(({ level }) => level === "2");
    assert.deepEqual(callers.map(({ name }) => name).sort(), ["deliver", PACK]);
    assertShows(up.find(({ name }) => name === "spin")?.Self, whole.get("spin").self_ns);
    assertShows(callers.find(({ name }) => name === PACK)?.Self, inPack.get("spin").self_ns);
  });

  await t.test("a histogram's bar and a slow call lead to the timeline", async () => {
    await go(page, "");
    await (await frame(page, "serve")).click();
    assert.equal(await textOf(page, "#panel h2"), "serve");
    assert.match(await textOf(page, "#panel"), /Without its callees:Allocated/);
    const bars = page.locator(".histogram button");
    const counts = await bars.evaluateAll((all) => all.map((bar) => bar.ariaLabel?.split(": ")[1]));
    assert.equal(
      counts.reduce((sum, count) => sum + Number(count), 0),
      whole.get("serve").calls,
    );
    const { slowest } = ask("slowest", "serve", "shop");
    assert.deepEqual(
      await page.locator("#panel li .caption").allTextContents(),
      slowest.slice(0, 5).map((/** @type {any} */ { caption }) => caption),
    );
    for (const [rank, link] of [bars.last(), page.locator("#panel li button").nth(1)].entries()) {
      await click(link);
      const { begin, end, span } = await windowOf(page);
      const { begin_ns, elapsed_ns, caption } = slowest[rank];
      assert.ok(begin <= begin_ns && begin_ns + elapsed_ns <= end && span < 2 * elapsed_ns);
      assert.ok((await textOf(page, "#call")).includes(caption));
    }
  });

  await t.test("the keyboard goes from a table to the panel, and on to callers", async () => {
    await go(page, "tab=functions");
    await page.keyboard.press("/");
    await page.keyboard.type("fetch");
    for (const key of ["Enter", "Enter", "Tab"]) await page.keyboard.press(key);
    assert.equal(await page.locator("#panel :focus").count(), 1);
    await table(page, "Callers").locator("tbody tr").press("Enter");
    assert.equal(await textOf(page, "#panel h2"), "serve");
    assert.equal(await page.locator("#panel:focus-within").count(), 1);
    assert.deepEqual((await namesIn(page, "Callees")).sort(), ["fetch", PACK]);
  });

  await t.test("a tap on a frame shows its tooltip", async () => {
    await go(page, "");
    const { x, y, width } = await frame(page, "fetch");
    await touch(page, [{ x: Math.round(x + width / 2), y: Math.round(y + 8) }]);
    assert.equal(await page.locator(".tooltip .name").textContent(), "fetch");
  });

  await t.test("locks are the command's, and lead to the holder and the source", async () => {
    const { locks } = ask("locks", "shop");
    await go(page, "tab=locks");
    assert.equal(await page.locator("#measure:visible, #system:visible").count(), 0);
    const rows = await rowsOf(page, "Locks");
    assert.equal(rows.length, locks.length);
    rows.forEach((row, i) => {
      assert.deepEqual(
        [row.name, row.Kind, row.Waits],
        [locks[i].name, locks[i].kind, `${locks[i].waits}`],
      );
      assertShows(row.Waited, locks[i].wait_ns);
    });
    const [{ waiter, holder }] = locks.find((/** @type {any} */ l) => l.kind === "mutex").longest;
    await chooseRow(page, "Locks", `till ${MARKUP}`);
    await press(page, `Show thread ${holder.tid}`);
    assert.ok((await textOf(page, "#call")).includes(`in thread ${holder.tid} ${CLERK}`));
    await click(page.locator("#view li button").first());
    assert.equal(await textOf(page, "#panel h2"), "pthread_mutex_lock");
    await chooseRow(page, "Statements", `pay at ${waiter.file}:${waiter.line}`);
    const line = await textOf(page, '.source [aria-selected="true"] td:not(:first-child)');
    assert.equal(line, `${waiter.line}\n\tpthread_mutex_lock(&till);`);
  });

  await t.test("source has each call site's figures beside its line", async () => {
    await go(page, "tab=functions");
    await chooseRow(page, "Functions", PACK);
    await press(page, "Show source");
    assert.ok((await textOf(page, "#view .note")).includes(SHOP_FILE));
    const file = readFileSync(made(SHOP_FILE), "utf8").split("\n");
    const sites = ask("report", "shop", "--by=line").rows;
    const lines = await page
      .locator(".source tr")
      .evaluateAll((all) =>
        all.map((row) => [...row.querySelectorAll(".site > *, td + td")].map((e) => e.textContent)),
      );
    assert.ok(lines.some((cells) => cells.at(-1)?.includes(`/* ${MARKUP} <!--`)));
    assert.equal(lines.filter((cells) => cells.length > 2).length, 2);
    for (const cells of lines) {
      const [number, text] = cells.slice(-2);
      assert.equal(text, file[Number(number) - 1]);
      if (cells.length === 2) continue;
      const site = sites.find(
        (/** @type {any} */ s) => s.line === Number(number) && s.function === cells[2],
      );
      assertShows(cells[0], site.total_ns);
      assertShows(cells[1], site.calls);
    }
    await press(page, "nap");
    await chooseRow(page, "Callees", "usleep");
    assert.match(await textOf(page, "#view"), /in a library/);
  });

  await t.test("a call with no call site offers none", async () => {
    await go(page, "");
    await page.locator("canvas").press("ArrowDown");
    assert.equal(await textOf(page, "#panel h2"), "main");
    assert.doesNotMatch(await textOf(page, "#call"), /call site/);
    await page.keyboard.press("ArrowDown");
    await press(page, "Show the call site");
    assert.equal(await textOf(page, "#panel h2"), "main");
    assert.equal(await page.locator('.source [aria-selected="true"] .site').count(), 1);
  });
});

test("a comparison has the figures of diff", async (t) => {
  const page = await openOutput(t, "comparison.html");
  const diff = JSON.parse(readFileSync(made("comparison.json"), "utf8"));
  const [change] = diff.functions;
  const [row] = await rowsOf(page, "Changes");
  assert.equal(row.name, `rest${MARKUP}`);
  assertShows(row.Change, change.change);
  assertShows(row["Old self"], change.old);
  assertShows(row["New self"], change.new);
  assertShows((await textOf(page, "#view h3")).split(" to ")[1], diff.new);
  assert.match(await textOf(page, "#view .note"), /old<img id=injected src=x>.*new<img.*add up/);
  assert.equal(await page.locator("#measure:visible").count(), 0, "it has only time");
  const keys = await page
    .locator("#view .key")
    .evaluateAll((all) => all.map((key) => key.getClientRects().length));
  assert.deepEqual(keys, [1, 1, 1, 1], "a colour stays beside its name");
  assert.equal(await textOf(page, ".key.gone"), "path is gone");
  await chooseRow(page, "Changes", row.name);
  assert.equal(await textOf(page, "#panel h2"), row.name);
  assert.equal(await page.locator(".frame.marked").getAttribute("aria-label"), row.name);
});

test("a C++ debug build stays readable", async (t) => {
  const page = await openOutput(t, "debug.html", { fragment: "#measure=calls" });
  const functions = [...reported("debug").values()];
  const sum = (/** @type {any[]} */ some) => some.reduce((all, { calls }) => all + calls, 0);
  for (const query of ["operator*", "operator()"]) {
    await page.getByLabel("Search").fill(query);
    const share =
      (100 * sum(functions.filter(({ name }) => name.includes(query)))) / sum(functions);
    assert.equal(await textOf(page, "output"), `Matched: ${share.toFixed(1)}% of all`);
  }
  await page.getByLabel("Search").fill("needle");
  assert.equal(await page.locator(".frame.matched").count(), 1);
  await page.keyboard.press("Enter");
  assert.equal(await textOf(page, "#panel h2"), "needle()");

  await go(page, "tab=functions&sort=%2BFunction");
  await press(page, "Show more");
  const names = await namesIn(page, "Functions");
  assert.equal(new Set(names).size, functions.length, "no two names look alike");
  await chooseRow(page, "Functions", "shared()");
  assert.ok((await page.locator("#panel").evaluate(({ scrollHeight }) => scrollHeight)) < 1600);

  const rows = table(page, "Functions");
  await page.keyboard.press("End");
  for (let i = 0; i < 3; i++) await page.keyboard.press("PageUp");
  const [head, focused] = [await boxOf(rows.locator("thead")), await boxOf(rows.locator(":focus"))];
  assert.ok(focused.top >= head.bottom - 1, "the row is not under the headings");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("#panel :focus").count(), 1);

  const longest = functions.map(({ name }) => name).sort((a, b) => b.length - a.length)[0];
  const data = await textOf(page, "#data");
  assert.equal(
    JSON.stringify(JSON.parse(data)).split(longest).length - 1,
    1,
    "a name is held once",
  );
});

test("counted calls have no durations, and estimates are marked", async (t) => {
  const page = await openOutput(t, "counted.html", { fragment: "#tab=functions" });
  const calls = Object.fromEntries((await rowsOf(page, "Functions")).map((r) => [r.name, r.Calls]));
  assert.equal(calls.step, "20,000,000");
  assert.match(calls.leaf, /^~[\d,]+$/);
  await chooseRow(page, "Functions", "leaf");
  assert.match(await textOf(page, "#panel"), /Timed calls: .*--every-call/);
  assert.equal(await page.locator(".histogram").count(), 0);
});

test("a range's estimates are marked in every table", async (t) => {
  const page = await openOutput(t, "estimated.html", { fragment: "#tab=tree&range=1~1e12" });
  assert.match(await textOf(page, "#caveat"), /estimates.*ctrace html --range 1ns~/);
  const [[root], [heaviest]] = [
    await rowsOf(page, "Call tree"),
    await rowsOf(page, "Most self time"),
  ];
  assert.match(`${root.Total} ${root.Self} ${heaviest.Self}`, /^~.* ~.* ~/);
});

test("a summary says what it lacks", async (t) => {
  const page = await openOutput(t, "summary.html", { fragment: "#tab=functions" });
  assert.match(await textOf(page, "#notes"), /summary.*no timeline, durations, captions or locks/);
  assert.equal(await page.locator("#timeline:visible").count(), 0);
  await chooseRow(page, "Functions", "main");
  assert.match(await textOf(page, "#panel"), /A summary has no single calls/);
});

test("a total of 0 ns is explained", async (t) => {
  const page = await openOutput(t, "idle.html", { fragment: "#tab=functions" });
  if (!/idle thread/.test(await textOf(page, "#notes"))) {
    return t.skip("the thread was preempted for too long to count as idle");
  }
  await chooseRow(page, "Functions", "sem_wait");
  assert.match(await textOf(page, "#panel"), /Total0 ns.*0 ns because .*idle waiting/);
});

test("a call that was preempted is said to be", async (t) => {
  const page = await openOutput(t, "preempted.html");
  assert.match(await textOf(page, "#panel"), /ms step.*from main, mostly preempted/);
});

test("a page says what a pause, sampling and a changed file leave unknown", async (t) => {
  const page = await openOutput(t, "gappy.html", { fragment: "#tab=functions" });
  assert.equal(await page.locator(".lane-name").count(), 2);
  assert.match(await textOf(page, "#timeline > .note"), /when the recording was off/);
  const rows = await rowsOf(page, "Functions");
  const unsampled = rows.find(({ name, Total }) => /^(one|two)$/.test(name) && Total === "0 ns");
  await chooseRow(page, "Functions", unsampled?.name ?? "none has 0 ns");
  assert.match(await textOf(page, "#panel"), /0 ns because no sample found it/);
  await chooseRow(page, "Callers", "main");
  await press(page, "Show source");
  assert.match(await textOf(page, "#view"), /does not match the trace.*inlined code.*3×two/s);
});

test("a page of a range explains its cut calls", async (t) => {
  const page = await openOutput(t, "range.html", { fragment: "#tab=functions" });
  assertShows((await textOf(page, "#notes")).split("only the time from")[1], slow.begin + 1e6);
  await chooseRow(page, "Functions", "fetch");
  assert.match(await textOf(page, "#panel"), /\[resumed\].*longer than the maximum/);
});

test("with deep paths, a group's total is called a bound, and the graph scrolls", async (t) => {
  const page = await openOutput(t, "deep.html", { fragment: "#tab=functions" });
  assert.equal(await table(page, "Groups").locator("th").last().textContent(), "Total, at least");

  await go(page, "measure=calls");
  await page.locator(".frames").evaluate((graph) => {
    for (let i = 0; i < 60; i++)
      graph.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown" }));
  });
  const [pane, chosen] = [
    await boxOf(page.locator(".flame-scroller")),
    await boxOf(page.locator(".selected")),
  ];
  assert.ok(Math.abs(chosen.bottom - pane.bottom) < 2, "the graph scrolls with the keyboard");
});

test("a run that was killed says so, and has its slow call", async (t) => {
  const page = await openOutput(t, "scene.html");
  assert.match(await textOf(page, "#facts"), /killed by SIGABRT/);
  assert.ok((await textOf(page, "#panel .caption")).includes(HOSTILE_CAPTION));
  assert.deepEqual(await namesIn(page, "Highlighted"), ["handle"]);
});
