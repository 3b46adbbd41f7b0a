// What the flame graph and the page share. Users' text only ever goes into text nodes.
"use strict";
/* exported formatAmount, formatCount, formatPercent, html, svg, embeddedData, textMatcher */
/* exported formatCalls */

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
 * Matches in any case, both literally, as "add(long, long)" needs, and as a regular expression.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
function textMatcher(query) {
  const literal = query.toLowerCase();
  /** @type {RegExp | undefined} */
  let pattern;
  try {
    pattern = new RegExp(query, "i");
  } catch {
    // The text is not a valid regular expression, or not yet.
  }
  return (text) => text.toLowerCase().includes(literal) || Boolean(pattern?.test(text));
}
