// Where the arrow keys lead in the timeline.
/* exported neighbourOf, callInSight */

/**
 * @param {Track} track
 * @param {number} depth
 * @param {number} begin
 * @param {number} end
 * @returns {HeldCall | undefined} the longest call of a row between these times
 */
function longestIn(track, depth, begin, end) {
  const { items = [], ends = [] } = track.rows[depth] ?? {};
  let longest = -1;
  for (let at = firstFrom(ends, begin); track.begins[items[at]] <= end; at++) {
    const item = items[at];
    if (!track.isGap(item) && !(track.totals[item] <= track.totals[longest])) longest = item;
  }
  return longest < 0 ? undefined : { track, item: longest };
}

/**
 * @param {Track[]} tracks
 * @param {Viewport} viewport
 */
function callInSight(tracks, { begin, end }) {
  return tracks.map((track) => longestIn(track, 0, begin, end)).find(Boolean);
}

/**
 * @param {HeldCall} call
 * @param {string} key
 * @returns {HeldCall | undefined}
 */
function neighbourOf({ track, item }, key) {
  const depth = track.depthOf(item);
  if (key === "arrowup") return depth ? { track, item: track.parents[item] } : undefined;
  if (key === "arrowdown")
    return longestIn(track, depth + 1, track.begins[item] + 1, track.ends[item] - 1);
  const { items } = track.rows[depth];
  const step = key === "arrowleft" ? -1 : 1;
  let at = items.indexOf(item) + step;
  while (track.isGap(items[at])) at += step;
  return at in items ? { track, item: items[at] } : undefined;
}
