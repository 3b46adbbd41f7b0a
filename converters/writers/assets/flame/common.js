// What the flame graph and the page share. Users' text only ever goes into text nodes.
"use strict";
/* exported formatAmount, formatCount, formatPercent, html, svg, embeddedData */
/* exported formatCalls, button, fitName, Search */

/** @typedef {"ns" | "bytes" | "count"} Unit */

/** @param {number} count */
function formatCount(count) {
  return Math.round(count).toLocaleString("en-US");
}

/**
 * @param {number} calls
 * @param {boolean | undefined} estimated
 */
function formatCalls(calls, estimated) {
  return `${estimated ? "~" : ""}${formatCount(calls)}`;
}

/**
 * @param {number} amount
 * @param {Unit} unit
 * @returns {string}
 */
function formatAmount(amount, unit) {
  if (amount < 0) return `-${formatAmount(-amount, unit)}`;
  if (unit === "count") return formatCount(amount);
  const names = unit === "ns" ? ["ns", "us", "ms", "s"] : ["B", "KiB", "MiB", "GiB", "TiB"];
  let scale = 0;
  for (; amount >= 999.5 && scale < names.length - 1; scale++) {
    amount /= unit === "ns" ? 1000 : 1024;
  }
  const places = scale === 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return `${amount.toFixed(places)} ${names[scale]}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatPercent(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @param {string} namespace
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function createElement(namespace, tag, attributes, children) {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function html(tag, attributes = {}, ...children) {
  const element = createElement("http://www.w3.org/1999/xhtml", tag, attributes, children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes = {}, ...children) {
  const element = createElement("http://www.w3.org/2000/svg", tag, attributes, children);
  return /** @type {SVGElementTagNameMap[Tag]} */ (element);
}

/** @returns {unknown} */
function embeddedData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/**
 * @param {() => void} action
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function button(action, attributes, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * The longest form of a name that fits, or else the start of the shortest.
 * @param {{name: string, shorter?: string[]}} about
 * @param {number} room in characters
 */
function fitName({ name, shorter = [] }, room) {
  const form = [name, ...shorter].find((each) => each.length <= room);
  return form ?? `${[...(shorter.at(-1) ?? name).slice(0, 2 * room)].slice(0, room - 1).join("")}…`;
}

/** @typedef {{name: string, groups?: string, file?: string}} Searchable */

/**
 * A query is text to find in names, groups and captions, in any case. Only where that finds nothing
 * is it part of a file's name, or else a regular expression.
 */
class Search {
  /**
   * @param {string} query
   * @param {Searchable[]} functions
   * @param {string[]} captions
   */
  constructor(query, functions, captions) {
    const literal = query.trim().toLowerCase();
    this.isEmpty = !literal;
    this.inFiles = false;
    /** How the query was taken, to follow "Matched". */
    this.manner = "";
    /** @type {(text: string) => boolean} */
    this.test = (text) => !this.isEmpty && text.toLowerCase().includes(literal);
    if (this.isEmpty || functions.some((each) => this.finds(each)) || captions.some(this.test)) {
      return;
    }
    if (functions.some(({ file = "" }) => this.test(file))) {
      this.inFiles = true;
      this.manner = " by file";
    } else if (/[\^$.|?*+[\\]/.test(literal) && !/\boperator\s*[^\w\s.\\]/.test(literal)) {
      this.usePattern(query.trim());
    }
  }

  /** @param {string} source */
  usePattern(source) {
    try {
      const pattern = new RegExp(source, "i");
      this.test = (text) => pattern.test(text);
      this.manner = " as a pattern";
    } catch {
      // It is not a valid regular expression, or not yet.
    }
  }

  /** @param {Searchable} about */
  finds({ name, groups, file = "" }) {
    if (this.inFiles) return this.test(file);
    return this.test(name) || Boolean(groups && groups.split(",").some(this.test));
  }
}
