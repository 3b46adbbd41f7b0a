// Draws a track's calls and samples. The work grows with the pixels, and not with the calls.
/* exported paintCalls, isDrawnInClosedLane, sampleBoxPixels */

const WIDE_PIXELS = 3;
const MERGED_PIXELS = 2;
const MERGED_INSET_PIXELS = 3;
const MERGED_HEIGHT_PIXELS = 10;
const SAMPLE_BOX_PIXELS = { least: MERGED_PIXELS, round: 10, most: 110 };

/**
 * @typedef {object} Brush
 * @property {CanvasRenderingContext2D} context
 * @property {Viewport} viewport
 * @property {Profile} profile
 * @property {Record<string, string>} colours
 * @property {CanvasPattern} hatching
 * @property {number} top of what is in sight
 * @property {number} bottom
 * @property {Marking[]} markings
 *
 * @typedef {object} Marking of a chosen function, or of what a search has found
 * @property {string} colour
 * @property {(id: number) => boolean} hasFunction
 * @property {(track: Track) => Row[]} rowsOf
 */

/**
 * Gives `paint` each item that is wide enough. Narrow ones are merged: the first that reaches a
 * column of pixels stands for all in it, and neighbouring columns that look alike become one.
 * @param {Viewport} viewport
 * @param {Track} track
 * @param {Row} row
 * @param {(item: number, left: number, right: number, isMerged: boolean) => void} paint
 */
function paintSpans(viewport, track, { items, ends }, paint) {
  const { begin, end, width, nsPerPixel } = viewport;
  const lookOf = (/** @type {number} */ item) => (track.isGap(item) ? -1 : track.siteOf(item).id);
  let [first, runLeft, runRight] = [-1, 0, 0];
  for (let at = firstFrom(ends, begin); at < items.length && track.begins[items[at]] <= end;) {
    const item = items[at];
    const left = (track.begins[item] - begin) / nsPerPixel;
    const right = (ends[at] - begin) / nsPerPixel;
    const isWide = right - left >= WIDE_PIXELS;
    if (first >= 0 && (isWide || left > runRight + 1 || lookOf(item) !== lookOf(first))) {
      paint(first, runLeft, runRight, true);
      first = -1;
    }
    if (isWide) {
      paint(item, Math.max(left, -1), Math.min(right, width + 1), false);
      at++;
      continue;
    }
    if (first < 0) [first, runLeft] = [item, Math.max(runRight, Math.floor(left))];
    runRight = Math.max(Math.floor(right) + 1, Math.floor(left) + MERGED_PIXELS);
    at = firstFrom(ends, begin + runRight * nsPerPixel, at + 1);
  }
  if (first >= 0) paint(first, runLeft, runRight, true);
}

/**
 * @param {Brush} brush
 * @param {FunctionData} about
 * @param {string | undefined} caption
 * @param {number} left
 * @param {number} right
 * @param {number} y
 */
function paintLabel({ context, colours }, about, caption, left, right, y) {
  const room = Math.floor((right - left - 5) / CHARACTER_PIXELS);
  if (room < 3) return;
  const name = fitName(
    about,
    caption ? Math.max(room - caption.length - 1, Math.min(room, 24)) : room,
  );
  const rest = room - name.length - 1;
  context.fillStyle = colours.label;
  context.fillText(
    caption && rest > 2 ? `${name} ${fitName({ name: caption }, rest)}` : name,
    left + 3,
    y + 12,
  );
}

/**
 * @param {Brush} brush
 * @param {Track} track
 * @param {number} item
 * @param {number} left
 * @param {number} right
 * @param {number} y
 * @param {string} [colour]
 */
function paintItem(brush, track, item, left, right, y, colour) {
  const { context, profile } = brush;
  context.fillStyle = colour ?? styleOf(brush, track, item);
  context.fillRect(left, y, right - left > 4 ? right - left - 1 : right - left, CALL_PIXELS - 1);
  if (track.isGap(item)) return;
  const about = profile.functionOf(track.siteOf(item).id);
  const wait = track.waits.get(item);
  paintLabel(
    brush,
    about,
    wait ? `waits for ${wait.lock}` : track.captions.get(item),
    left,
    right,
    y,
  );
}

/**
 * @param {Brush} brush
 * @param {Track} track
 * @param {number} item
 */
function styleOf({ hatching, colours, profile }, track, item) {
  if (track.isGap(item)) return hatching;
  return track.waits.has(item) ? colours.wait : profile.functionOf(track.siteOf(item).id).colour;
}

/**
 * @param {Brush} brush
 * @param {Track} track
 * @param {Row} row
 * @param {number} y
 * @param {{colour?: string, skipsWideCalls?: boolean}} options
 */
function paintRow(brush, track, row, y, { colour, skipsWideCalls } = {}) {
  const { context } = brush;
  paintSpans(brush.viewport, track, row, (item, left, right, isMerged) => {
    if (isMerged) {
      context.fillStyle = colour ?? styleOf(brush, track, item);
      context.fillRect(left, y + MERGED_INSET_PIXELS, right - left, MERGED_HEIGHT_PIXELS);
    } else if (!skipsWideCalls || track.isGap(item)) {
      paintItem(brush, track, item, left, right, y, colour);
    }
  });
}

/**
 * @param {Track} track
 * @param {number} item
 * @param {Viewport} viewport
 */
function isDrawnInClosedLane(track, item, viewport) {
  const pixels = (track.ends[item] - track.begins[item]) / viewport.nsPerPixel;
  return !track.isGap(item) && pixels >= WIDE_PIXELS;
}

/**
 * Draws a call, but where it has a wide callee, that one in its place.
 * @param {Brush} brush
 * @param {Track} track
 * @param {number} call or -1 for the time outside all calls
 * @param {number} y
 */
function paintInnermost(brush, track, call, y) {
  const { viewport } = brush;
  const { items = [], ends = [] } = track.rows[call < 0 ? 0 : track.depthOf(call) + 1] ?? {};
  const to = Math.min(viewport.end, track.ends[call] ?? Infinity);
  let from = Math.max(viewport.begin, track.begins[call] ?? 0);
  const paintUntil = (/** @type {number} */ time) => {
    if (call >= 0 && time - from > viewport.nsPerPixel / 4) {
      paintItem(brush, track, call, viewport.x(from), viewport.x(time), y);
    }
  };
  for (let at = firstFrom(ends, from + 0.5); at < items.length && track.begins[items[at]] < to;) {
    if (isDrawnInClosedLane(track, items[at], viewport)) {
      paintUntil(track.begins[items[at]]);
      paintInnermost(brush, track, items[at], y);
      from = ends[at++];
    } else {
      at = firstFrom(ends, ends[at] + WIDE_PIXELS * viewport.nsPerPixel, at + 1);
    }
  }
  paintUntil(to);
}

/**
 * The width of the boxes that show a sample's counted calls.
 * @param {Track} track
 * @param {Viewport} viewport
 */
function sampleBoxPixels(track, viewport) {
  const pixels = (0.7 * track.sampleSpacing) / viewport.nsPerPixel;
  return Math.max(SAMPLE_BOX_PIXELS.least, Math.min(pixels, SAMPLE_BOX_PIXELS.most));
}

/**
 * @param {Brush} brush
 * @param {number} id
 */
function colourOf({ markings, profile }, id) {
  return markings.findLast((each) => each.hasFunction(id))?.colour ?? profile.functionOf(id).colour;
}

/**
 * @param {Brush} brush
 * @param {TrackLane} lane
 */
function paintSamples(brush, { track, samplesTop, callsTop }) {
  const { context, viewport, profile, markings } = brush;
  const { times, paths, owners } = track.samples;
  const { functions, parents, depths } = profile.paths;
  const box = sampleBoxPixels(track, viewport);
  for (
    let i = firstFrom(times, viewport.time(-box));
    times[i] <= viewport.time(viewport.width + box);
  ) {
    const x = viewport.x(times[i]);
    let colour = colourOf(brush, functions[paths[i]]);
    for (let path = paths[i]; path !== owners[i]; path = parents[path]) {
      const id = functions[path];
      if (markings.some((each) => each.hasFunction(id))) colour = colourOf(brush, id);
      const y = callsTop + (depths[path] - 1) * CALL_PIXELS;
      if (y < brush.top - CALL_PIXELS || y > brush.bottom) continue;
      context.fillStyle = colourOf(brush, id);
      if (box < SAMPLE_BOX_PIXELS.round) {
        context.fillRect(Math.floor(x), y + MERGED_INSET_PIXELS, box, MERGED_HEIGHT_PIXELS);
        continue;
      }
      context.beginPath();
      context.roundRect(x - box / 2, y + 1, box, CALL_PIXELS - 3, 7);
      context.fill();
      paintLabel(brush, profile.functionOf(id), undefined, x - box / 2, x + box / 2, y);
    }
    context.fillStyle = colour;
    context.fillRect(Math.floor(x), samplesTop, WIDE_PIXELS, SAMPLE_PIXELS);
    i = firstFrom(times, viewport.time(Math.floor(x) + WIDE_PIXELS), i + 1);
  }
}

/**
 * Marks calls in a closed lane, where their callees are drawn in their place.
 * @param {Brush} brush
 * @param {Track} track
 * @param {Row} row
 * @param {number} y
 * @param {string} colour
 */
function underline({ context, viewport }, track, row, y, colour) {
  context.fillStyle = colour;
  paintSpans(viewport, track, row, (_, left, right) =>
    context.fillRect(left, y + CALL_PIXELS - 3, right - left, LANE_SPACE_PIXELS + 1),
  );
}

/**
 * @param {Brush} brush
 * @param {TrackLane} lane
 */
function paintCalls(brush, lane) {
  const { track, isOpen, callsTop } = lane;
  if (isOpen) {
    paintSamples(brush, lane);
  } else {
    if (track.rows.length)
      paintRow(brush, track, track.rows[0], callsTop, { skipsWideCalls: true });
    paintInnermost(brush, track, -1, callsTop);
  }
  for (let depth = 0; depth < track.rows.length; depth++) {
    const y = callsTop + (isOpen ? depth * CALL_PIXELS : 0);
    if (y < brush.top - CALL_PIXELS || y > brush.bottom) continue;
    if (isOpen) paintRow(brush, track, track.rows[depth], y);
    for (const { rowsOf, colour } of brush.markings) {
      const row = rowsOf(track)[depth];
      if (row && isOpen) paintRow(brush, track, row, y, { colour });
      else if (row) underline(brush, track, row, y, colour);
    }
  }
}
