// Where the arrow keys lead in the timeline.
/* exported neighbourOf, callInSight */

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
