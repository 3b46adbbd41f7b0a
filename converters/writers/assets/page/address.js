// The view, as the part of the page's address after "#". All else on the screen follows from it.
/* exported Address, Changes, parseRange, parseNumbers, windowAround */

/**
 * @typedef {"tab" | "measure" | "search" | "function" | "call" | "line" | "range" | "thread" |
 *   "window" | "open" | "zoom" | "compared" | "tree" | "focus" | "hide" | "system" | "sort" | "lock" |
 *   "theme"} AddressKey
 * @typedef {Partial<Record<AddressKey, string>>} AddressChanges "" takes a key out
 */

// Browsers refuse to rewrite the address many times a second.
const QUIET_MS = 200;

/** Fires "change". */
class Address extends EventTarget {
  constructor() {
    super();
    this.values = new URLSearchParams(location.hash.slice(1));
    this.timer = 0;
    addEventListener("hashchange", () => {
      clearTimeout(this.timer);
      this.timer = 0;
      this.values = new URLSearchParams(location.hash.slice(1));
      this.dispatchEvent(new Event("change"));
    });
    addEventListener("beforeunload", () => this.flush());
  }

  /** @param {AddressKey} key */
  get(key) {
    return this.values.get(key) ?? "";
  }

  get hash() {
    return `#${this.values}`.replaceAll("%7E", "~");
  }

  /** @param {AddressChanges} changes */
  apply(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value) this.values.set(key, value);
      else this.values.delete(key);
    }
  }

  flush() {
    if (this.timer) history.replaceState(null, "", this.hash);
    clearTimeout(this.timer);
    this.timer = 0;
  }

  /**
   * For small steps, which Back is not to go through, and which the caller has shown itself.
   * @param {AddressChanges} changes
   */
  setQuietly(changes) {
    this.apply(changes);
    this.timer ||= setTimeout(() => this.flush(), QUIET_MS);
  }

  /** @param {AddressChanges} changes */
  set(changes, isSmallStep = false) {
    const before = this.hash;
    if (isSmallStep) {
      this.setQuietly(changes);
    } else {
      this.flush();
      this.apply(changes);
      if (this.hash !== before) history.pushState(null, "", this.hash);
    }
    this.dispatchEvent(new Event("change"));
  }
}

/** Lets a view redraw only what has changed, and so keep its focus and its scrolling. */
class Changes {
  constructor() {
    /** @type {Map<string, unknown[]>} */
    this.last = new Map();
  }

  /**
   * Whether these values differ from those that were last given for `part`.
   * @param {string} part
   * @param {unknown[]} values
   */
  has(part, ...values) {
    const last = this.last.get(part);
    this.last.set(part, values);
    return !last || values.some((value, i) => value !== last[i]);
  }
}

/**
 * @param {string} text
 * @returns {TimeRange | undefined}
 */
function parseRange(text) {
  const [begin, end] = text.split("~").map(Number);
  return begin >= 0 && end > begin && end < Infinity ? [begin, end] : undefined;
}

/** @param {string} text such as "3.14.15" */
function parseNumbers(text) {
  return new Set((text.match(/\d+/g) ?? []).map(Number));
}

/** @param {TimeRange} range */
function windowAround([begin, end]) {
  const margin = Math.ceil((end - begin + 1) / 10);
  return `${Math.max(0, begin - margin)}~${end + margin}`;
}
