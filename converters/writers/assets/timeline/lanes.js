// Where each part of a track lies, and what is found at a place.
/* exported layOutLanes, thingAt, STATE_NAMES */

const RULER_PIXELS = 22;
const CALL_PIXELS = 17;
const STATE_PIXELS = 6;
const EVENT_PIXELS = 10;
const SAMPLE_PIXELS = 6;
const COUNTER_PIXELS = 36;
const LANE_SPACE_PIXELS = 4;
const POINTING_PIXELS = 4;
const STATE_NAMES = ["running", "blocked", "preempted"];

/**
 * A closed lane has one row of calls, with the innermost that is wide enough to draw.
 * @typedef {object} TrackLane
 * @property {Track} track
 * @property {boolean} isOpen
 * @property {number} top where its states are
 * @property {number} eventsTop
 * @property {number} samplesTop
 * @property {number} callsTop
 * @property {number} bottom
 *
 * @typedef {{counter: Counter, top: number, bottom: number}} CounterLane
 * @typedef {TrackLane | CounterLane} Lane
 */

/** @param {Track} track */
function rowCount(track) {
  const { depths } = track.timeline.paths;
  return track.samples.paths.reduce(
    (most, path) => Math.max(most, depths[path]),
    track.rows.length,
  );
}

/**
 * Counters come first, and idle threads last.
 * @param {Timeline} timeline
 * @param {(track: Track) => boolean} isOpen
 * @returns {Lane[]}
 */
function layOutLanes({ counters, tracks }, isOpen) {
  let y = RULER_PIXELS + LANE_SPACE_PIXELS;
  const take = (/** @type {number} */ pixels) => (y += pixels) - pixels;
  const inOrder = [...tracks].sort((a, b) => Number(a.data.idle) - Number(b.data.idle));
  return [
    ...counters.map((counter) => ({ counter, top: take(COUNTER_PIXELS), bottom: y })),
    ...inOrder.map((track) => {
      const lane = {
        track,
        isOpen: isOpen(track),
        top: take(STATE_PIXELS + 1),
        eventsTop: take(
          track.marks.times.length || track.flowSteps.times.length ? EVENT_PIXELS : 0,
        ),
        samplesTop: take(isOpen(track) && track.samples.times.length ? SAMPLE_PIXELS + 1 : 0),
        callsTop: take(CALL_PIXELS * (isOpen(track) ? Math.max(1, rowCount(track)) : 1)),
      };
      take(LANE_SPACE_PIXELS);
      return { ...lane, bottom: y };
    }),
  ];
}

/**
 * @param {ArrayLike<number>} times
 * @param {number} time
 * @param {number} slack
 * @returns {number} an index, or -1
 */
function nearest(times, time, slack) {
  const next = firstFrom(times, time);
  const index = next && !(times[next] - time < time - times[next - 1]) ? next - 1 : next;
  return Math.abs(times[index] - time) <= slack ? index : -1;
}

/**
 * @typedef {object} Thing
 * @property {string[]} lines the first is a heading
 * @property {HeldCall} [call]
 * @property {number} [id] a function
 * @property {TimeRange} [range]
 */

/**
 * @param {Profile} profile
 * @param {TrackLane} lane
 * @param {Viewport} viewport
 * @param {number} time
 * @param {number} y
 * @returns {Thing | undefined}
 */
function thingInRows(profile, { track, isOpen, callsTop }, viewport, time, y) {
  const slack = POINTING_PIXELS * viewport.nsPerPixel;
  const depth = Math.floor((y - callsTop) / CALL_PIXELS);
  let item = isOpen ? track.itemAt(depth, time) : track.innermostCallAt(time);
  while (!isOpen && item >= 0 && !isDrawnInClosedLane(track, item, viewport)) {
    item = track.parents[item];
  }
  if (isOpen && (item < 0 || track.isGap(item))) {
    const { times, paths, owners } = track.samples;
    const { depths } = profile.paths;
    const at = nearest(times, time, (sampleBoxPixels(track, viewport) / 2) * viewport.nsPerPixel);
    if (at >= 0 && depth >= depths[owners[at]] && depth < depths[paths[at]]) {
      return describeSample(profile, track, at, depths[paths[at]] - depth - 1);
    }
  }
  if (item < 0) item = track.itemAt(isOpen ? depth : 0, time, slack);
  return item < 0 ? undefined : describeItem(profile, track, item);
}

/**
 * @param {Profile} profile
 * @param {Lane} lane
 * @param {Viewport} viewport
 * @param {number} x
 * @param {number} y
 * @returns {Thing | undefined}
 */
function thingAt(profile, lane, viewport, x, y) {
  const time = viewport.time(x);
  const slack = POINTING_PIXELS * viewport.nsPerPixel;
  if ("counter" in lane) return describeCounter(lane.counter, time, viewport.nsPerPixel);
  const { track } = lane;
  if (y >= lane.callsTop) return thingInRows(profile, lane, viewport, time, y);
  if (y >= lane.samplesTop) {
    const at = nearest(track.samples.times, time, slack);
    return at < 0 ? undefined : describeSample(profile, track, at, 0);
  }
  if (y < lane.eventsTop) return describeState(profile, track, time, viewport.nsPerPixel / 2);
  const [mark, step] = [track.marks, track.flowSteps].map(({ times }) =>
    nearest(times, time, slack),
  );
  if (mark >= 0) return describeEvent(track.marks, mark, "");
  return step < 0 ? undefined : describeEvent(track.flowSteps, step, "flow ");
}
