// The panel's parts about single calls.
/* exported drawChosenCall, drawSlowest, drawStandouts, drawDurations */

const SLOWEST_CALLS = 5;
const STANDOUTS = { count: 6, leastCalls: 10, leastRatio: 10, mostOfThread: 0.95 };

/**
 * Then the callee that has the time is not to blame for it.
 * @param {Page} page
 * @param {HeldCall} call
 */
function wasPreempted(page, { track, item }) {
  const measure = page.profile.data.measures.findIndex(({ name }) => name === "preempted");
  return (track.amountsOf(item)?.total[measure - CALLS - 1] ?? 0) > track.totals[item] / 2;
}

/**
 * @param {Page} page
 * @param {HeldCall} call
 * @param {boolean} withName
 */
function drawCall(page, call, withName) {
  const { track, item } = call;
  const nameOf = (/** @type {number} */ of) => {
    const { name, shorter } = page.profile.functionOf(track.siteOf(of).id);
    return fitName({ name: shorter[0] ?? name }, 60);
  };
  const chain = track.heavyChain(item);
  const captions = new Set(chain.flatMap((each) => track.captions.get(each) ?? []));
  const place = [
    `at ${momentOf(track.begins[item])} in thread ${track.data.tid}`,
    track.parents[item] >= 0 && `from ${nameOf(track.parents[item])}`,
    wasPreempted(page, call)
      ? "mostly preempted"
      : chain.length > 1 && `mostly in ${chain.slice(1).slice(-2).map(nameOf).join(" > ")}`,
  ];
  const duration =
    (track.has(item, "counted") ? "at least " : "") + formatDuration(track.totals[item]);
  const attributes = { class: "link", title: "Show it in the timeline" };
  return html(
    "li",
    {},
    button(
      () => page.revealCall(call),
      attributes,
      html("b", {}, duration),
      withName ? ` ${nameOf(item)}` : "",
    ),
    " ",
    html("span", { class: "caption" }, [...captions].slice(0, 2).join(" > ")),
    marksOf(call),
    note(place.filter(Boolean).join(", ")),
  );
}

/**
 * @param {Page} page
 * @param {HeldCall} call
 */
function drawChosenCall(page, call) {
  const { track, item } = call;
  const { profile } = page;
  const { file, line } = track.siteOf(item);
  const caller = track.parents[item] < 0 ? undefined : track.siteOf(track.parents[item]).id;
  const lines = describeItem(profile, track, item).lines.slice(1);
  const flows = track.timeline
    .flowsOf(call)
    .slice(0, SLOWEST_CALLS)
    .map(({ id, steps }) => {
      const next = steps.find(({ time }) => time > track.ends[item]) ?? steps[0];
      const show = () => page.revealMoment(next, [steps[0].time, steps[steps.length - 1].time]);
      return button(show, {}, `Follow flow ${id}`);
    });
  const actions = [
    button(() => page.revealCall(call), {}, "Zoom to it"),
    page.canNarrow &&
      button(() => page.narrowTo(track.rangeOf(item), track), {}, "Select its time"),
    profile.sources?.functionAt(file, line) &&
      button(() => page.showLine(file, line, caller), {}, "Show the call site"),
    ...flows,
  ];
  return html(
    "div",
    { id: "call" },
    html("h3", {}, "This call"),
    ...lines.map((text) => html("div", { class: "caption" }, text)),
    html("div", { class: "actions" }, ...actions.filter((each) => each instanceof Node)),
  );
}

/**
 * @param {Profile} profile
 * @param {FunctionData} about
 */
function whyNoCalls({ data, timeline }, { timedCalls }) {
  if (!timeline) return "A summary has no single calls.";
  if (data.sampled) return "None was kept.";
  return timedCalls === 0 ? "None was seen to be slow." : "The timeline holds none of them here.";
}

/**
 * @param {Page} page
 * @param {FunctionData} about
 */
function drawSlowest(page, about) {
  const { profile, part } = page;
  const calls = (profile.timeline?.callsOf((id) => id === about.id, part.narrowing) ?? []).slice(
    0,
    SLOWEST_CALLS,
  );
  const heading = html("h3", {}, "Slowest calls");
  if (!calls.length) return [heading, note(whyNoCalls(profile, about))];
  const least = profile.timeline?.data.least ?? 0;
  const durationOf = (/** @type {HeldCall} */ { track, item }) => track.totals[item];
  const mayLack =
    (part.narrowing.range || part.narrowing.track) &&
    calls.some((call) => durationOf(call) < least);
  const remarks = [
    durationOf(calls[0]) > 1.01 * (about.max ?? Infinity) &&
      "The first is longer than the maximum, which counts only calls that were seen from their beginning to their end.",
    mayLack && `Calls of under ${formatDuration(least)} may be missing from this list.`,
  ];
  return [
    heading,
    html("ol", { class: "calls" }, ...calls.map((call) => drawCall(page, call, false))),
    ...remarks.flatMap((remark) => (remark ? [note(remark)] : [])),
  ];
}

/**
 * Such a call, as of an interpreter's loop, is long only because all the work lies in it.
 * @param {HeldCall} call
 */
function fillsItsThread({ track, item }) {
  const share = (track.ends[item] - track.begins[item]) / (track.data.end - track.data.begin);
  return share > STANDOUTS.mostOfThread && !track.captions.has(item);
}

/**
 * The slowest calls among those that took many times their function's usual time. Of nested ones,
 * it is the outermost. A wait for input is no fault of the program's.
 * @param {Page} page
 * @param {Timeline} timeline
 */
function drawStandouts(page, timeline) {
  const { profile, part } = page;
  const usualOf = (/** @type {FunctionData} */ about) => about.median ?? about.total / about.calls;
  const isCandidate = (/** @type {FunctionData} */ about) =>
    !about.system && about.calls >= STANDOUTS.leastCalls;
  /** @type {HeldCall[]} */
  const found = [];
  for (const call of timeline.callsOf(
    (id) => isCandidate(profile.functionOf(id)),
    part.narrowing,
  )) {
    const { track, item } = call;
    const { id } = track.siteOf(item);
    if (track.totals[item] < STANDOUTS.leastRatio * usualOf(profile.functionOf(id))) continue;
    const overlaps = (/** @type {HeldCall} */ each) =>
      each.track === track &&
      track.begins[each.item] < track.ends[item] &&
      track.begins[item] < track.ends[each.item];
    const isLikeOthers = found.filter((each) => each.track.siteOf(each.item).id === id).length > 2;
    const awaitsInput = (/** @type {number} */ each) =>
      profile.functionOf(track.siteOf(each).id).awaitsInput;
    if (
      fillsItsThread(call) ||
      isLikeOthers ||
      found.some(overlaps) ||
      track.heavyChain(item).some(awaitsInput)
    )
      continue;
    if (found.push(call) === STANDOUTS.count) break;
  }
  if (!found.length) return [];
  return [
    html("h3", {}, "Calls that stand out"),
    note(`Each took at least ${STANDOUTS.leastRatio} times as long as is usual for its function.`),
    html("ol", { class: "calls" }, ...found.map((call) => drawCall(page, call, true))),
  ];
}

/**
 * Goes to the next held call whose duration lies in a bar.
 * @param {Page} page
 * @param {FunctionData} about
 * @param {TimeRange} durations
 * @returns {boolean} whether there is one
 */
function revealCallOfBar(page, about, [least, limit]) {
  const chosen = page.chosenCall;
  const calls = (page.profile.timeline?.callsOf((id) => id === about.id, {}) ?? []).filter(
    ({ track, item }) => track.totals[item] >= least && track.totals[item] < limit,
  );
  const at = calls.findIndex(({ track, item }) => track === chosen?.track && item === chosen.item);
  if (calls.length) page.revealCall(calls[(at + 1) % calls.length]);
  return calls.length > 0;
}

/**
 * Both axes are logarithmic, so that a single slow call shows beside a million usual ones.
 * @param {Page} page
 * @param {FunctionData} about
 */
function drawDurations(page, about) {
  const { bars, firstBar = 0, min = 0, median = 0, p99 = 0, max = 0 } = about;
  if (!bars) return [];
  const starts = page.profile.data.barStarts.slice(firstBar, firstBar + bars.length + 1);
  const tallest = Math.log1p(Math.max(...bars));
  const answer = html("p", { class: "note", role: "status" });
  const chart = html("div", { class: "histogram", role: "group", "aria-label": "Durations" });
  bars.forEach((calls, i) => {
    const durations = `${formatDuration(starts[i])} to ${formatDuration(starts[i + 1])}`;
    const title = `${durations}: ${formatCount(calls)}`;
    const reveal = () => {
      answer.textContent = revealCallOfBar(page, about, [starts[i], starts[i + 1]])
        ? ""
        : `The page holds no call of ${durations}.`;
    };
    const style = `--height: ${(100 * Math.log1p(calls)) / tallest}%`;
    const tabindex = i === bars.length - 1 ? 0 : -1;
    chart.append(
      calls ? button(reveal, { title, "aria-label": title, style, tabindex }) : html("span"),
    );
  });
  chart.addEventListener("keydown", ({ key }) => {
    const all = [...chart.querySelectorAll("button")];
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) all[all.findIndex((bar) => bar.matches(":focus")) + step]?.focus();
  });
  const labels = [
    formatDuration(starts[0]),
    "logarithmic scales",
    formatDuration(starts[bars.length]),
  ];
  const ranks = Object.entries({ Min: min, Median: median, "99%": p99, Max: max });
  return [
    html("h3", {}, page.part.isWhole ? "Durations" : "Durations, in the whole run"),
    drawFacts(ranks.map(([name, ns]) => [name, formatDuration(ns)])),
    chart,
    html("div", { class: "axis note" }, ...labels.map((label) => html("span", {}, label))),
    answer,
  ];
}
