// What the keys do in the timeline.
/* exported pressTimelineKey */

/**
 * @param {Track[]} tracks
 * @param {Viewport} viewport
 * @returns {HeldCall | undefined}
 */
function callInSight(tracks, { begin, end }) {
  const calls = tracks.map((track) => ({ track, item: track.longestIn(0, begin, end) }));
  return calls.find(({ item }) => item >= 0);
}

/**
 * @param {Track} track
 * @param {number} call
 * @param {number} step
 */
function nextInRow(track, call, step) {
  const { items } = track.rows[track.depthOf(call)];
  let at = items.indexOf(call) + step;
  while (track.isGap(items[at])) at += step;
  return items[at] ?? -1;
}

/**
 * @param {HeldCall} call
 * @param {string} key
 * @returns {HeldCall | undefined}
 */
function neighbourOf({ track, item }, key) {
  const next =
    key === "arrowup"
      ? track.parents[item]
      : key === "arrowdown"
        ? track.longestCallee(item)
        : nextInRow(track, item, key === "arrowleft" ? -1 : 1);
  return next < 0 ? undefined : { track, item: next };
}

/**
 * @param {TimelineView} view
 * @param {KeyboardEvent} event
 */
function pressTimelineKey(view, event) {
  const { viewport, page } = view;
  const call = page.chosenCall;
  /** @type {TimeRange} */
  const range = call ? call.track.rangeOf(call.item) : [viewport.begin, viewport.end];
  const middle = viewport.x((range[0] + range[1]) / 2);
  const fixed = middle > 0 && middle < viewport.width ? middle : undefined;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  view.showTooltip(undefined, 0, 0);
  if (["w", "+", "="].includes(key)) viewport.zoom(1.5, fixed);
  else if (["s", "-"].includes(key)) viewport.zoom(1 / 1.5, fixed);
  else if (key === "a" || key === "d") viewport.pan(((key === "a" ? -1 : 1) * viewport.width) / 8);
  else if (key === "0" || key === "home") viewport.show(...viewport.bounds);
  else if (key === "enter" && call) page.revealCall(call);
  else if (key === "r" && page.canNarrow) page.narrowTo(range, call?.track);
  else if (key.startsWith("arrow")) walk(view, key);
  else return;
  event.preventDefault();
}

/**
 * @param {TimelineView} view
 * @param {string} key
 */
function walk(view, key) {
  const { viewport, page } = view;
  const from = page.chosenCall;
  const to = from ? neighbourOf(from, key) : callInSight([...view.laneOf.keys()], viewport);
  if (!to) return;
  const [begin, end] = to.track.rangeOf(to.item);
  if (end < viewport.begin || begin > viewport.end)
    viewport.pan(viewport.x(begin) - viewport.width / 2);
  page.chooseCall(to, view.opening(to.track, true), true);
  const [x, y] = [Math.max(0, viewport.x(begin)), view.topOf(to) - view.scroller.scrollTop];
  view.showTooltip(describeItem(page.profile, to.track, to.item), x, y);
}
