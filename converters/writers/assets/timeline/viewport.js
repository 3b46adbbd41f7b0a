// The stretch of time that is shown, and how the mouse, fingers and keys move it.
/* exported Viewport, listenForGestures, formatMoment */

const NARROWEST_NS = 20;
const DRAG_PIXELS = 4;

/**
 * With as many digits as tell moments apart that are `precision` from each other.
 * @param {number} time
 * @param {number} precision
 */
function formatMoment(time, precision) {
  const scale = Math.min(3, Math.floor(Math.log10(Math.max(time, precision, 1)) / 3));
  const places = Math.max(0, 3 * scale - Math.floor(Math.log10(Math.max(precision, 1))));
  return `${(time / 1000 ** scale).toFixed(places)} ${["ns", "us", "ms", "s"][scale]}`;
}

/** Fires "change". */
class Viewport extends EventTarget {
  /** @param {TimeRange} bounds */
  constructor([first, last]) {
    super();
    /** @type {TimeRange} */
    this.bounds = [first, Math.max(last, first + NARROWEST_NS)];
    this.begin = first;
    this.end = this.bounds[1];
    this.width = 1;
  }

  get nsPerPixel() {
    return (this.end - this.begin) / this.width;
  }

  get isWhole() {
    return this.begin === this.bounds[0] && this.end === this.bounds[1];
  }

  /** @param {number} time */
  x(time) {
    return (time - this.begin) / this.nsPerPixel;
  }

  /** @param {number} x */
  time(x) {
    return this.begin + x * this.nsPerPixel;
  }

  /**
   * @param {number} begin
   * @param {number} end
   */
  show(begin, end) {
    const [first, last] = this.bounds;
    const span = Math.min(Math.max(end - begin, NARROWEST_NS), last - first);
    this.begin = Math.max(first, Math.min((begin + end - span) / 2, last - span));
    this.end = span === last - first ? last : this.begin + span;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.show(this.time(pixels), this.time(this.width + pixels));
  }

  /**
   * @param {number} factor above 1 to zoom in
   * @param {number} x stays in its place
   */
  zoom(factor, x = this.width / 2) {
    factor = Math.min(factor, (this.end - this.begin) / NARROWEST_NS);
    this.show(this.time(x - x / factor), this.time(x + (this.width - x) / factor));
  }
}

/**
 * @typedef {object} GestureActions places are in the element
 * @property {(x: number, y: number) => void} point
 * @property {() => void} unpoint
 * @property {(x: number, y: number) => void} tap
 * @property {(x: number, y: number) => void} doubleTap
 * @property {(event: PointerEvent, y: number) => boolean} selects whether a drag from here does
 * @property {(fromX: number, toX: number, isDone: boolean) => void} select
 * @property {(pixels: number) => void} scroll
 */

/**
 * @param {HTMLElement} element
 * @param {Viewport} viewport
 * @param {GestureActions} actions
 */
function listenForGestures(element, viewport, actions) {
  /** @type {Map<number, [number, number]>} */
  const pointers = new Map();
  let press = { x: 0, y: 0, selects: false, moved: false };
  /** @type {(event: MouseEvent) => [number, number]} */
  const placeOf = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const [x, y] = placeOf(event);
    pointers.set(event.pointerId, [x, y]);
    press = {
      x,
      y,
      selects: pointers.size === 1 && actions.selects(event, y),
      moved: pointers.size > 1,
    };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    const [x, y] = placeOf(event);
    const last = pointers.get(event.pointerId);
    if (!last) return actions.point(x, y);
    if (!(press.moved ||= Math.hypot(x - press.x, y - press.y) > DRAG_PIXELS)) return;
    const other = [...pointers.values()].find((place) => place !== last);
    pointers.set(event.pointerId, [x, y]);
    actions.unpoint();
    if (other) {
      const apart = (/** @type {number} */ at) => Math.max(20, Math.abs(at - other[0]));
      viewport.zoom(apart(x) / apart(last[0]), other[0]);
    } else if (press.selects) {
      actions.select(press.x, x, false);
    } else {
      viewport.pan(last[0] - x);
      actions.scroll(last[1] - y);
    }
  });
  element.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (!press.moved) actions.tap(press.x, press.y);
    else if (press.selects) actions.select(press.x, placeOf(event)[0], true);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  element.addEventListener("pointerleave", (e) => e.pointerType !== "touch" && actions.unpoint());
  element.addEventListener("dblclick", (event) => actions.doubleTap(...placeOf(event)));
  element.addEventListener(
    "wheel",
    (event) => {
      const [deltaX, deltaY] = [event.deltaX, event.deltaY];
      // A pinch on a touchpad comes as the wheel with Ctrl, in small steps.
      const step = Math.max(-50, Math.min(deltaY, 50));
      if (event.ctrlKey || event.metaKey) viewport.zoom(Math.exp(-step / 100), placeOf(event)[0]);
      else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
        viewport.pan(deltaX || deltaY);
      else return;
      actions.unpoint();
      event.preventDefault();
    },
    { passive: false },
  );
}
