// Draws a flame graph, and zooms and searches it.
/* exported FlameGraph */

/**
 * @typedef {object} FlameFunction
 * @property {string} name
 * @property {string[]} [shorter] forms of a C++ name, the longest first
 * @property {string} colour
 * @property {number} [id]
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
 * @property {string} measure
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
 */

const ROW_PIXELS = 17;
const CHARACTER_PIXELS = 6.7;
const NARROWEST_PIXELS = 0.5;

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

/** Fires "change" after each drawing. */
class FlameGraph extends EventTarget {
  /** @param {FlameData} data */
  constructor(data) {
    super();
    this.data = data;
    this.frames = linkFrames(data);
    this.root = this.frames[0];
    this.zoomed = this.root;
    this.query = "";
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
  }

  /** @param {string} query looked for in names, groups and captions */
  search(query) {
    const matches = textMatcher(query);
    const found = new Set(
      this.data.functions.filter(
        ({ name, groups }) => matches(name) || groups?.split(",").some(matches),
      ),
    );
    this.query = query;
    for (const frame of this.frames) {
      frame.matched =
        query !== "" &&
        frame !== this.root &&
        (found.has(frame.function) || (frame.extras.captions ?? []).some(([, t]) => matches(t)));
    }
    this.draw();
  }

  matchedWeight() {
    return matchedWeight(this.root);
  }

  draw() {
    const scale = this.width / (this.zoomed.total || 1);
    const visible = [this.zoomed];
    for (const frame of visible) {
      for (const child of frame.children) {
        if (child.total * scale >= NARROWEST_PIXELS) visible.push(child);
      }
    }
    // The height never shrinks, so that a frame stays under the pointer that zoomed into it.
    const rows = Math.max(visible[visible.length - 1].depth + 1, this.height / ROW_PIXELS);
    for (let caller = this.zoomed.parent; caller; caller = caller.parent) visible.push(caller);

    const fragment = document.createDocumentFragment();
    this.drawn.clear();
    for (const frame of visible) {
      const fills = frame.depth <= this.zoomed.depth;
      const element = this.drawFrame(
        frame,
        fills ? 0 : (frame.start - this.zoomed.start) * scale,
        ROW_PIXELS * (this.data.inverted ? frame.depth : rows - 1 - frame.depth),
        fills ? this.width : frame.total * scale,
      );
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
    const { name, shorter = [], colour, highlight } = frame.function;
    const fill = frame.extras.colour ?? colour;
    const gap = width > 3 ? 0.6 : 0;
    const element = svg(
      "g",
      { class: "frame", "aria-label": name },
      svg("rect", { x, y, width: width - gap, height: ROW_PIXELS - 1, rx: 2, fill }),
    );
    element.classList.toggle("highlight", Boolean(highlight));
    element.classList.toggle("gone", Boolean(frame.extras.gone));
    element.classList.toggle("matched", frame.matched);
    element.classList.toggle("caller", frame.depth < this.zoomed.depth);

    const room = Math.floor((width - 6) / CHARACTER_PIXELS);
    if (room >= 3) {
      const forms = [name, ...shorter];
      const start = [...forms[forms.length - 1]].slice(0, room - 1).join("");
      const label = forms.find((form) => [...form].length <= room) ?? `${start}…`;
      element.append(svg("text", { x: x + 3, y: y + 12 }, label));
    }
    return element;
  }
}
