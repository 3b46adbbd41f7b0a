// Draws all of the timeline but calls: the ruler, states, marks, counters and arrows.
/* exported paintRuler, paintStates, paintEvents, paintCounter, paintArrows, paintShade */

const MOST_FLOW_ARROWS = 150;
const STATE_SHADES = 6;

/**
 * @param {Brush} brush
 * @param {TimeRange | undefined} range
 */
function paintRuler({ context, viewport, colours, top }, range) {
  const least = Math.max(1, 110 * viewport.nsPerPixel);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  context.fillStyle = colours.card;
  context.fillRect(0, top, viewport.width, RULER_PIXELS);
  context.fillStyle = colours.chosen;
  if (range)
    context.fillRect(
      viewport.x(range[0]),
      top,
      (range[1] - range[0]) / viewport.nsPerPixel,
      RULER_PIXELS,
    );
  context.fillStyle = colours.faint;
  context.fillRect(0, top + RULER_PIXELS - 1, viewport.width, 1);
  for (let time = Math.floor(viewport.begin / step) * step; time <= viewport.end; time += step) {
    const x = Math.round(viewport.x(time));
    context.fillRect(x, top + 4, 1, RULER_PIXELS - 4);
    const label = time ? formatMoment(time, step) : "0";
    const fits = x > -4 && x + 4 + label.length * CHARACTER_PIXELS <= viewport.width;
    if (fits) context.fillText(label, x + 4, top + 14);
  }
}

/**
 * Veils all but these ranges.
 * @param {Brush} brush
 * @param {TimeRange[]} ranges in order
 * @param {string | CanvasPattern} style
 */
function paintShade({ context, viewport, top, bottom }, ranges, style) {
  const edges = [0, ...ranges.flat().map((time) => viewport.x(time)), viewport.width];
  context.fillStyle = style;
  for (let i = 0; i < edges.length; i += 2) {
    const [left, right] = [Math.max(0, edges[i]), Math.min(viewport.width, edges[i + 1])];
    if (right > left) context.fillRect(left, top, right - left, bottom - top);
  }
}

/**
 * The share of each pixel that these spans fill.
 * @param {Viewport} viewport
 * @param {Spans} spans
 * @param {Float64Array} [spent] how much of each counts
 */
function pixelShares(viewport, { begins, ends }, spent) {
  const shares = new Float32Array(Math.ceil(viewport.width) + 1);
  for (let i = firstFrom(ends, viewport.begin); begins[i] < viewport.end; i++) {
    const share = spent ? spent[i] / (ends[i] - begins[i]) : 1;
    const left = Math.max(0, viewport.x(begins[i]));
    const right = Math.min(viewport.width, viewport.x(ends[i]));
    for (let x = Math.floor(left); share && x < right; x++) {
      shares[x] += share * (Math.min(right, x + 1) - Math.max(left, x));
    }
  }
  return shares;
}

/**
 * Each pixel has the colours in the shares of its time.
 * @param {Brush} brush
 * @param {TrackLane} lane
 */
function paintStates({ context, viewport, colours, profile }, { track, top }) {
  /** @type {(colour: string, spans: Spans, spent?: Float64Array) => void} */
  const paint = (colour, spans, spent) => {
    const shades = pixelShares(viewport, spans, spent).map((s) => Math.round(s * STATE_SHADES));
    context.fillStyle = colours[colour];
    for (let x = 0, left = 0; x < shades.length; x++) {
      if (shades[x + 1] === shades[x]) continue;
      context.globalAlpha = Math.min(1, shades[x] / STATE_SHADES);
      if (shades[x]) context.fillRect(left, top, x + 1 - left, STATE_PIXELS);
      left = x + 1;
    }
    context.globalAlpha = 1;
  };
  /** @type {(begin: number, end: number) => Spans} */
  const span = (begin, end) => ({ begins: Float64Array.of(begin), ends: Float64Array.of(end) });
  if (!profile.knowsStates && !profile.data.sampled)
    paint("running", span(track.data.begin, track.data.end));
  STATE_NAMES.forEach((name, state) => paint(name, track.states, track.states.spent[state]));
  for (const { holder, data } of track.timeline.waits) {
    const isWide = holder === track && data.held > viewport.nsPerPixel / 2;
    if (isWide) paint("holding", span(data.released - data.held, data.released));
  }
  paint("wait", track.waitSpans);
  paint("ink", track.pauses);
}

/**
 * @param {Brush} brush
 * @param {TrackLane} lane
 */
function paintEvents({ context, viewport, colours }, { track, eventsTop }) {
  const [radius, y] = [EVENT_PIXELS / 2 - 1, eventsTop + EVENT_PIXELS / 2];
  for (const events of [track.flowSteps, track.marks]) {
    const { times } = events;
    context.fillStyle = events === track.marks ? colours.ink : colours.link;
    for (let i = firstFrom(times, viewport.begin); times[i] <= viewport.end;) {
      const x = viewport.x(times[i]);
      context.beginPath();
      if (events === track.marks) {
        context.moveTo(x - radius, y - radius);
        context.lineTo(x + radius, y - radius);
        context.lineTo(x, y + radius);
      } else {
        context.arc(x, y, radius - 1, 0, 2 * Math.PI);
      }
      context.fill();
      i = firstFrom(times, viewport.time(x + radius), i + 1);
    }
  }
}

/**
 * Each pixel shows the highest value that it has.
 * @param {Brush} brush
 * @param {CounterLane} lane
 */
function paintCounter({ context, viewport, colours }, { counter, top, bottom }) {
  const { times, values, least, most } = counter;
  const floor = bottom - LANE_SPACE_PIXELS;
  const yOf = (/** @type {number} */ value) =>
    floor - ((value - least) / (most - least || 1)) * (floor - top - 1);
  context.fillStyle = colours.counter;
  for (let x = 0, at = firstFrom(times, viewport.begin); x < viewport.width;) {
    let highest = at ? values[at - 1] : -Infinity;
    const first = at;
    for (const end = viewport.time(x + 1); times[at] < end; at++)
      highest = Math.max(highest, values[at]);
    const next =
      at > first
        ? x + 1
        : Math.max(
            x + 1,
            Math.floor(Math.min(viewport.width + 1, viewport.x(times[at] ?? Infinity))),
          );
    if (at) {
      const [y, zero] = [yOf(highest), yOf(0)];
      context.fillRect(x, Math.min(y, zero) - 1, next - x, Math.abs(zero - y) + 1);
    }
    x = next;
  }
}

/**
 * @param {Brush} brush
 * @param {string} colour
 * @param {[number, number]} from a time and a y
 * @param {[number, number]} to
 */
function paintArrow({ context, viewport }, colour, from, to) {
  const clamp = (/** @type {number} */ x) => Math.max(-1e4, Math.min(x, 1e4));
  const [fromX, toX] = [clamp(viewport.x(from[0])), clamp(viewport.x(to[0]))];
  const angle = Math.atan2(to[1] - from[1], toX - fromX);
  context.strokeStyle = colour;
  context.beginPath();
  context.moveTo(fromX, from[1]);
  context.lineTo(toX, to[1]);
  for (const side of [-0.45, 0.45]) {
    context.moveTo(toX, to[1]);
    context.lineTo(toX - 8 * Math.cos(angle + side), to[1] - 8 * Math.sin(angle + side));
  }
  context.globalAlpha = 0.7;
  context.stroke();
  context.globalAlpha = 1;
}

/**
 * The flows with a step in sight; none if there are too many to follow.
 * @param {Timeline} timeline
 * @param {Viewport} viewport
 */
function flowsInSight(timeline, viewport) {
  /** @type {Set<Moment[]>} */
  const flows = new Set();
  let steps = 0;
  for (const track of timeline.flows.size ? timeline.tracks : []) {
    const { times, texts } = track.flowSteps;
    for (let i = firstFrom(times, viewport.begin); times[i] <= viewport.end; i++) {
      if (++steps > MOST_FLOW_ARROWS) return [];
      flows.add(timeline.flows.get(timeline.flowKey(track, texts[i])) ?? []);
    }
  }
  return [...flows];
}

/**
 * @param {Brush} brush
 * @param {Timeline} timeline
 * @param {Map<Track, TrackLane>} lanes
 * @param {Moment[][]} chosenFlows are drawn however many others there are
 */
function paintArrows(brush, timeline, lanes, chosenFlows) {
  const { viewport, colours } = brush;
  for (const { data, waiter, holder } of timeline.waits) {
    const [from, to] = [holder && lanes.get(holder), lanes.get(waiter)];
    if (!from || !to || !data.released || data.end - data.begin < 12 * viewport.nsPerPixel)
      continue;
    const middle = STATE_PIXELS / 2;
    paintArrow(
      brush,
      colours.holding,
      [data.released, from.top + middle],
      [data.end, to.top + middle],
    );
  }
  /** @type {(step: Moment) => [number, number]} */
  const placeOf = ({ track, time }) => [
    time,
    (lanes.get(track)?.eventsTop ?? 0) + EVENT_PIXELS / 2,
  ];
  for (const steps of new Set([...chosenFlows, ...flowsInSight(timeline, viewport)])) {
    const inSight = steps.flatMap((to, i) =>
      i && steps[i - 1].time <= viewport.end && to.time >= viewport.begin
        ? [[steps[i - 1], to]]
        : [],
    );
    for (const [from, to] of inSight.slice(0, MOST_FLOW_ARROWS)) {
      paintArrow(brush, colours.link, placeOf(from), placeOf(to));
    }
  }
}
