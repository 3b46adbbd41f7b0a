import assert from "node:assert/strict";
import { test } from "node:test";
import { doubleClick, openOutput, touch } from "./browser.js";
import { addressOf, ask, assertShows, boxOf, CLERK, click, colour, drag } from "./page.js";
import { eventsOf, go, lookAt, lookDown, MARKUP, press, SHOP_FILE, showSlowCall } from "./page.js";
import { SLOW_CAPTION, TALL, textOf, thing, windowOf } from "./page.js";

const event = eventsOf("shop");
const slow = event(SLOW_CAPTION);
const till = ask("locks", "shop").locks.find((/** @type {any} */ { kind }) => kind === "mutex");

/** @type {(actual: number, expected: number, slack: number) => void} */
const assertNear = (actual, expected, slack) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} for ${expected}`);

/** @type {(time: number, reach: number) => {begin: number, end: number}} */
const around = (time, reach) => ({ begin: time - reach, end: time + reach });

test("the shop's timeline", async (t) => {
  const page = await openOutput(t, "shop.html", { viewport: TALL });

  await t.test("has calls, captions, counters and states", async () => {
    const things = await lookAt(page, slow);
    const calls = things.filter(({ text }) => text.includes(" in thread "));
    assert.deepEqual(
      calls.map(({ lines }) => lines[0]),
      ["main", "serve", "fetch", "nap", "usleep"],
    );
    const { lines } = calls[1];
    const { slowest } = ask("slowest", "serve", "shop", "--top=30");
    assert.equal(lines[1], SLOW_CAPTION);
    assertShows(lines[2], slowest.find((/** @type {any} */ c) => c.caption === lines[1]).total_ns);
    assertShows(lines[3], slow.begin);
    assert.ok(lines.at(-1)?.endsWith(`${SHOP_FILE}:${slow.args.call_line}`));
    assert.ok(thing(things, `served${MARKUP} = 8`).colours.includes(await colour(page, "counter")));
    const state = things.find(({ text }) => /blocked .*\nin the /.test(text));
    assert.ok(state?.colours.length);
    assert.match(await textOf(page, "#timeline > .note"), /^runningblockedpreempted/);
    assert.ok((await textOf(page, ".lane-names")).includes(`${event("clerk").tid} ${CLERK}`));
  });

  await t.test("has marks, the heap, and a lock's wait and holder", async () => {
    const mark = event(`paying${MARKUP}`);
    const shown = thing(await lookAt(page, around(mark.begin, 500)), mark.name);
    assert.ok(shown.colours.includes(await colour(page, "ink")));

    const [wait] = till.longest;
    const held = event("count_cash");
    // The holder naps for 60 ms once it has seen the waiter.
    const things = await lookAt(page, around(wait.begin_ns + 30e6, 1e6));
    assert.ok(held.end > wait.begin_ns + 30e6);
    assertShows(thing(things, "heap = ").lines[0], event("main").args.peak_bytes, 2 ** 13);
    const waiting = thing(things, "pthread_mutex_lock");
    assert.ok(waiting.lines.includes(`waits for till ${MARKUP}`));
    assert.ok(waiting.text.includes(`held by thread ${wait.holder.tid} in count_cash`));
    assert.ok(waiting.colours.includes(await colour(page, "wait")));
    const holding = thing(things, `holds till ${MARKUP}`);
    assertShows(holding.lines[1].split("waits")[1], wait.wait_ns);
    assert.ok(holding.colours.includes(await colour(page, "holding")));
  });

  await t.test("marks a chosen or a found function", async () => {
    const first = event("order 0 of ann");
    const alone = thing(await lookAt(page, first), "serve");
    const found = thing(await lookAt(page, first, "&search=order+0"), "serve");
    assert.ok(found.colours.includes(await colour(page, "matched")));
    await page.mouse.click(alone.x, alone.y);
    const marked = await colour(page, "marked");
    assert.ok(
      thing(
        await lookAt(page, slow, `&function=${(await addressOf(page)).function}`),
        "serve",
      ).colours.includes(marked),
    );
    assert.equal(await page.locator(".frame.marked").getAttribute("aria-label"), "serve");
  });

  await t.test("draws calls that are too small to tell apart as a thinner bar", async () => {
    // Nothing else is near it in its row, and the run is thousands of times as long.
    const [brief, whole] = [event("blink"), event("main")];
    const wide = thing(await lookAt(page, brief), "blink");
    await go(page, `window=${whole.begin}~${whole.end}`);
    const across = (brief.begin - whole.begin) / (whole.end - whole.begin);
    const merged = thing(await lookDown(page, across), "blink");
    assert.ok(merged.colours.length > 0 && merged.colours.length < wide.colours.length);
  });

  await t.test("leads from a call along its flow to another thread", async () => {
    const { x, y } = thing(await lookAt(page, slow), "serve");
    await page.mouse.click(x, y);
    assert.ok((await textOf(page, "#call")).includes(SLOW_CAPTION));
    await press(page, "Follow flow 7");
    assert.equal(await textOf(page, "#panel h2"), "deliver");
    assert.ok((await textOf(page, "#call")).includes(CLERK));
    const { begin, end } = await windowOf(page);
    assert.ok(begin < slow.end && end > event("deliver").begin);
  });

  await t.test("closes a lane to its innermost calls", async () => {
    await lookAt(page, slow);
    await click(page.getByLabel(`Calls of ${slow.tid} `));
    const calls = (await lookDown(page)).filter(({ text }) => text.includes(" in thread "));
    assert.deepEqual(
      calls.map(({ lines }) => lines[0]),
      ["usleep"],
    );
  });

  const start = around(Math.round((slow.begin + slow.end) / 2), 10e6);
  const { left, width } = await boxOf(page.locator("canvas"));
  const pixel = 20e6 / width;
  const at = thing(await lookAt(page, start), "fetch");
  /**
   * @param {() => Promise<unknown>} action
   * @param {number} pixels that it is to move the left edge by
   * @param {number} factor that it is to zoom in by
   */
  const assertMoves = async (action, pixels, factor) => {
    await go(page, `window=${start.begin}~${start.end}`);
    await action();
    // The wheel's events arrive after the driver has returned.
    await page.waitForFunction(
      (was) => !location.hash.includes(was),
      `${start.begin}~${start.end}`,
    );
    const { begin, span } = await windowOf(page);
    assertNear(begin, start.begin + pixels * pixel, 2 * pixel);
    assertNear(span, 20e6 / factor, 2 * pixel);
  };
  /** @type {(key: string, deltaY: number) => Promise<void>} */
  const wheel = async (key, deltaY) => {
    await page.mouse.move(at.x, at.y);
    await page.keyboard.down(key);
    await page.mouse.wheel(0, deltaY);
    await page.keyboard.up(key);
  };

  await t.test("pans and zooms by mouse", async () => {
    await assertMoves(() => drag(page, at, -100), 100, 1);
    await assertMoves(() => wheel("Shift", 60), 60, 1);
    const factor = Math.exp(0.5);
    await assertMoves(() => wheel("Control", -120), (at.x - left) * (1 - 1 / factor), factor);
    await assertMoves(() => click(page.getByLabel("Zoom in")), width / 4, 2);
    await doubleClick(page, at);
    const { begin, end, span } = await windowOf(page);
    assert.ok(begin < slow.begin && end > slow.end && span < 1.3 * (slow.end - slow.begin));
    await press(page, "Whole run");
    assert.equal((await addressOf(page)).window, undefined);
  });

  await t.test("pans, zooms and shows a tooltip by touch", async () => {
    const path = (/** @type {number[]} */ ...steps) => steps.map((x) => ({ x: at.x + x, y: at.y }));
    await assertMoves(() => touch(page, path(0, 40, 80)), -80, 1);
    await assertMoves(() => touch(page, path(-50, -75, -100), path(50, 75, 100)), width / 4, 2);
    await touch(page, path(0));
    await page.locator("#call").waitFor();
    assert.match(await textOf(page, ".timeline-tooltip:visible"), /^fetch/);
  });

  await t.test("pans, zooms and walks by keyboard", async () => {
    const key = (/** @type {string} */ name) => page.locator("canvas").press(name);
    await assertMoves(() => key("d"), width / 8, 1);
    await assertMoves(() => key("w"), width / 6, 1.5);
    await assertMoves(() => key("s"), -width / 4, 1 / 1.5);
    const { x, y } = thing(await lookAt(page, slow), "serve");
    await page.mouse.click(x, y);
    const seen = [];
    for (const name of ["ArrowDown", "ArrowUp", "ArrowRight"]) {
      await page.keyboard.press(name);
      seen.push(await textOf(page, ".timeline-tooltip:visible"));
    }
    assert.match(seen.join("|"), /^fetch.*\|serveorder 7 .*\|serveorder 8 /);
    await page.keyboard.press("Enter");
    await page.keyboard.press("r");
    const next = event("order 8 of ann");
    const range = (await addressOf(page)).range.split("~").map(Number);
    assert.equal(range[0], next.begin);
    // An export moves ends by some nanoseconds, so that viewers nest the calls.
    assertNear(range[1], next.end, 20);
    assertNear((await windowOf(page)).span, 1.2 * (next.end - next.begin), 30);
    await page.keyboard.press("0");
    assert.equal((await addressOf(page)).window, undefined);
  });
});

test("a slow call is shown with the callees that took its time", async (t) => {
  const page = await openOutput(t, "shop.html", { viewport: { width: 1280, height: 520 } });
  thing(await lookAt(page, slow), "serve");
  assert.ok(!(await lookDown(page)).some(({ lines }) => lines[0] === "usleep"));
  await showSlowCall(page);
  thing(await lookDown(page), "usleep");
});

test("without --cpu, the timeline tells only sleeping from the rest", async (t) => {
  const page = await openOutput(t, "plain.html", { viewport: TALL });
  const plain = eventsOf("plain");
  const asleep = thing(await lookAt(page, plain(SLOW_CAPTION)), "sleeping");
  const awake = thing(await lookAt(page, plain("deliver")), "not in a call that sleeps");
  assert.ok(asleep.colours.includes(await colour(page, "blocked")));
  assert.ok(awake.colours.includes(await colour(page, "running")));
  assert.match(awake.text, /record --cpu/);
  assert.doesNotMatch(await textOf(page, "#timeline"), /preempted|heap|left out/);
  assert.doesNotMatch(await textOf(page, "#tabs"), /Source/);
  assert.ok(!(await page.content()).includes("spin(20000)"), "source without --source");
});

test("left-out calls are shown as such, and the slowest call stays", async (t) => {
  const page = await openOutput(t, "few.html", { viewport: TALL });
  assert.match(await textOf(page, "#timeline > .note"), /left out: most calls of under/);
  assert.equal(thing(await lookAt(page, slow), "serve").lines[1], SLOW_CAPTION);
  const gaps = [];
  for (let id = 29; id > 7 && !gaps.length; id--) {
    const things = await lookAt(page, event(`order ${id} of ann`));
    gaps.push(...things.filter(({ lines }) => lines[0] === "Left out"));
  }
  assert.match(gaps[0].text, /\d timed calls of .*ctrace html --range \d+ns~\d+ns/s);
  assert.ok(new Set(gaps[0].colours).size > 1, "it is hatched");
});

test("counted calls show as samples", async (t) => {
  const page = await openOutput(t, "counted.html", { viewport: TALL });
  const samples = [];
  for (let across = 0.3; across < 0.9 && !samples.length; across += 0.005) {
    samples.push(...(await lookDown(page, across)).filter(({ text }) => /by a sample/.test(text)));
  }
  assert.match(samples[0].text, /duration is unknown\n(leaf < )?(step < )?kept$/);

  // Only from near are samples far enough apart for a click to be sure of one.
  const [, number, unit] = samples[0].text.match(/sample at ([\d.]+) (m?s)/) ?? [];
  const time = Math.round(Number(number) * (unit === "s" ? 1e9 : 1e6));
  const near = await lookAt(page, around(time, 1e6));
  const box = near.findLast(({ text }) => /by a sample/.test(text));
  assert.ok(box?.colours.length);
  await page.mouse.click(box.x, box.y);
  assert.equal(await textOf(page, "#panel h2"), box.lines[0]);
});

test("beside a summary, it has the kept calls and says what it lacks", async (t) => {
  const page = await openOutput(t, "kept.html", { fragment: "#range=1~2&thread=0" });
  assert.match(await textOf(page, "#notes"), /only those that --keep-slow=serve:100ms kept/);
  assert.match(await textOf(page, "#timeline > .note"), /Counters.* only in the kept calls/);
  assert.equal(await textOf(page, "#chips"), "");
  assert.doesNotMatch(await textOf(page, "#timeline"), /Select (what|a range|a thread)/);
  await showSlowCall(page);
  assert.equal(thing(await lookDown(page), "serve").lines[1], SLOW_CAPTION);
});
