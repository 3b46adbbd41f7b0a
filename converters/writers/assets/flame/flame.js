// Draws a flame graph, and zooms and searches it.
/* exported FlameGraph */

/**
 * @typedef {object} FlameFunction
 * @property {string} name
 * @property {string[]} [shorter] forms of a C++ name, the longest first
 * @property {string} colour
 * @property {number} [id] in the graphs that the page makes itself
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [groups]
 * @property {boolean} [highlight]
 * @property {string} [uncertain] says why
 * @property {string} [change] what a comparison found
 *
 * @typedef {object} FrameExtras
 * @property {boolean} [estimated] its calls are
 * @property {[number, string][]} [captions] the longest calls' nanoseconds and captions
 * @property {string} [colour]
 * @property {number} [selfBefore]
 * @property {number} [totalBefore]
 * @property {number} [selfAfter] where there are two sides, `self` and `total` are only widths
 * @property {number} [totalAfter]
 * @property {boolean} [gone]
 *
 * @typedef {object} FlameData
 * @property {Unit} unit
 * @property {string} subtitle
 * @property {boolean} inverted
 * @property {boolean} reverse
 * @property {FlameFunction[]} legend
 * @property {FlameFunction[]} functions
 * @property {[number, number, number, number, number, FrameExtras?][]} frames
 *   depth, function, calls, self and total; each frame comes before its children
 *
 * @typedef {object} Frame
 * @property {FlameFunction} function
 * @property {Frame | undefined} parent
 * @property {Frame[]} children
 * @property {number} depth
 * @property {number} calls
 * @property {number} self
 * @property {number} total
 * @property {number} start the weight of all that lies to its left
 * @property {FrameExtras} extras
 * @property {boolean} matched
 * @property {boolean} leadsToMatch it or a frame under it is matched
 */

const ROW_PIXELS = 17;
const CHARACTER_PIXELS = 6.7;
const NARROWEST_PIXELS = 0.5;
const PIN_PIXELS = 3;

/** @param {FlameData} data */
function linkFrames(data) {
  /** @type {Frame[]} */
  const path = [];
  return data.frames.map(([depth, index, calls, self, total, extras = {}]) => {
    const parent = depth ? path[depth - 1] : undefined;
    const sibling = parent?.children.at(-1);
    /** @type {Frame} */
    const frame = {
      function: data.functions[index],
      parent,
      children: [],
      depth,
      calls,
      self,
      total,
      start: sibling ? sibling.start + sibling.total : (parent?.start ?? 0),
      extras,
      matched: false,
      leadsToMatch: false,
    };
    parent?.children.push(frame);
    return (path[depth] = frame);
  });
}

/**
 * The weight under matched frames, and the weight of frames left out of the data that might match.
 * @param {Frame} frame
 * @returns {{sure: number, unknown: number}}
 */
function matchedWeight(frame) {
  if (frame.matched) return { sure: frame.total, unknown: 0 };
  const weight = { sure: 0, unknown: frame.total - frame.self };
  for (const child of frame.children) {
    const below = matchedWeight(child);
    weight.sure += below.sure;
    weight.unknown += below.unknown - child.total;
  }
  return weight;
}

/** Fires "change" after each drawing, and then "zoom" if the user has asked for it. */
class FlameGraph extends EventTarget {
  /** @param {FlameData} data */
  constructor(data) {
    super();
    this.data = data;
    this.frames = linkFrames(data);
    this.root = this.frames[0];
    this.zoomed = this.root;
    this.found = new Search("", [], []);
    /** @type {FlameFunction | undefined} */
    this.marked = undefined;
    this.width = 0;
    this.height = 0;
    this.element = svg("g", { class: "frames", tabindex: 0, role: "application" });
    /** @type {Map<Frame, SVGGElement>} */
    this.drawn = new Map();
    /** @type {WeakMap<Element, Frame>} */
    this.frameOf = new WeakMap();
  }

  /** @param {Event} event */
  frameAt(event) {
    const element = event.target instanceof Element && event.target.closest(".frame");
    return element ? this.frameOf.get(element) : undefined;
  }

  /** @param {number} width */
  resize(width) {
    this.width = width;
    this.draw();
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.draw();
    this.dispatchEvent(new Event("zoom"));
  }

  /** @param {Search} found it shows at the next drawing */
  search(found) {
    const functions = new Set(this.data.functions.filter((each) => found.finds(each)));
    this.found = found;
    for (const frame of this.frames) {
      const { captions = [] } = frame.extras;
      frame.leadsToMatch = frame.matched =
        frame !== this.root &&
        (functions.has(frame.function) || captions.some(([, text]) => found.test(text)));
      for (let up = frame.matched && frame.parent; up && !up.leadsToMatch; up = up.parent) {
        up.leadsToMatch = true;
      }
    }
  }

  matchedWeight() {
    return matchedWeight(this.root);
  }

  /** Goes through the matches, the widest first. */
  zoomToNextMatch() {
    const matches = this.frames.filter((frame) => frame.matched).sort((a, b) => b.total - a.total);
    if (matches.length) this.zoom(matches[(matches.indexOf(this.zoomed) + 1) % matches.length]);
  }

  /**
   * The frames to draw, and the narrow ones that lead to a match. These are drawn wider, as pins.
   * @param {number} scale
   */
  chooseFrames(scale) {
    const visible = [this.zoomed];
    /** @type {Map<string, Frame>} */
    const pins = new Map();
    for (const frame of visible) {
      for (const child of frame.children) {
        const width = child.total * scale;
        if (width >= (child.matched ? PIN_PIXELS : NARROWEST_PIXELS)) visible.push(child);
        else if (child.leadsToMatch) {
          pins.set(`${child.depth} ${Math.round((child.start * scale) / PIN_PIXELS)}`, child);
        }
      }
    }
    return { visible, pins: [...pins.values()] };
  }

  draw() {
    const scale = this.width / (this.zoomed.total || 1);
    const { visible, pins } = this.chooseFrames(scale);
    // The height never shrinks, so that a frame stays under the pointer that zoomed into it.
    const rows = [...pins, visible[visible.length - 1]].reduce(
      (most, frame) => Math.max(most, frame.depth + 1),
      this.height / ROW_PIXELS,
    );
    for (let caller = this.zoomed.parent; caller; caller = caller.parent) visible.push(caller);

    const fragment = document.createDocumentFragment();
    this.drawn.clear();
    for (const [index, frame] of [...visible, ...pins].entries()) {
      const fills = frame.depth <= this.zoomed.depth;
      const isPin = index >= visible.length;
      const width = fills ? this.width : isPin ? PIN_PIXELS : frame.total * scale;
      const element = this.drawFrame(
        frame,
        fills ? 0 : Math.min((frame.start - this.zoomed.start) * scale, this.width - width),
        ROW_PIXELS * (this.data.inverted ? frame.depth : rows - 1 - frame.depth),
        width,
      );
      element.classList.toggle("matched", frame.matched || isPin);
      this.drawn.set(frame, element);
      this.frameOf.set(element, frame);
      fragment.append(element);
    }
    this.height = rows * ROW_PIXELS;

    this.element.replaceChildren(fragment);
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {Frame} frame
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  drawFrame(frame, x, y, width) {
    const { name, colour, highlight } = frame.function;
    const fill = frame.extras.colour ?? colour;
    const gap = width > 3 ? 0.6 : 0;
    const element = svg(
      "g",
      { class: "frame", "aria-label": name },
      svg("rect", { x, y, width: width - gap, height: ROW_PIXELS - 1, rx: 2, fill }),
    );
    element.classList.toggle("highlight", Boolean(highlight));
    element.classList.toggle("gone", Boolean(frame.extras.gone));
    element.classList.toggle("marked", frame.function === this.marked);
    element.classList.toggle("caller", frame.depth < this.zoomed.depth);

    const room = Math.floor((width - 6) / CHARACTER_PIXELS);
    if (room >= 3)
      element.append(svg("text", { x: x + 3, y: y + 12 }, fitName(frame.function, room)));
    return element;
  }
}
