// A flame graph's tooltip, toolbar, and handling of the mouse and the keyboard.
/* exported FlameControls */

const TOOLTIP_LINE_PIXELS = 16;
const MOST_WRAPPED_LINES = 12;

/**
 * @param {FlameGraph} graph
 * @param {Frame} frame
 * @returns {string[]} the lines that follow its name
 */
function describeFrame(graph, frame) {
  const { unit, reverse } = graph.data;
  const { file, line, groups } = frame.function;
  const { captions = [], estimated, selfBefore, totalBefore, selfAfter, totalAfter } = frame.extras;
  const calls = `calls  ${formatCalls(frame.calls, estimated)}`;
  /** @type {(now: number, before: number | undefined) => string} */
  const amount = (now, before) => {
    const text = formatAmount(now, unit);
    if (before === undefined) return `${text} (${formatPercent(now, graph.root.total)})`;
    const change = `${now > before ? "+" : ""}${formatAmount(now - before, unit)}`;
    return `${text}, was ${formatAmount(before, unit)} (${change})`;
  };

  const lines = [];
  if (file) lines.push(`${file}:${line}`);
  if (groups) lines.push(`groups ${groups.replaceAll(",", ", ")}`);
  if (reverse && frame.depth > 0) {
    let worker = frame;
    while (worker.parent?.parent) worker = worker.parent;
    if (worker !== frame) lines.push(`as a caller of ${worker.function.name}:`);
    lines.push(calls, `self   ${amount(frame.total, undefined)}`);
  } else {
    if (frame.parent) lines.push(calls);
    lines.push(`total  ${amount(totalAfter ?? frame.total, totalBefore)}`);
    if (frame.parent) lines.push(`self   ${amount(selfAfter ?? frame.self, selfBefore)}`);
  }
  if (frame.extras.gone) lines.push("no new run took this path");
  if (frame.function.change) lines.push(frame.function.change);
  if (frame.function.uncertain) lines.push(frame.function.uncertain);
  if (captions.length) lines.push("longest calls:");
  for (const [ns, text] of captions) lines.push(`${formatAmount(ns, "ns").padStart(9)}  ${text}`);
  return lines;
}

/**
 * @param {string} text
 * @param {number} columns
 */
function wrapLine(text, columns) {
  const characters = [...text];
  const lines = [];
  while (characters.length) lines.push(characters.splice(0, columns).join(""));
  // Long names differ most often at their ends.
  if (lines.length > MOST_WRAPPED_LINES) {
    lines.splice(MOST_WRAPPED_LINES / 2, lines.length - MOST_WRAPPED_LINES + 1, "…");
  }
  return lines;
}

class FlameControls {
  /**
   * The caller puts `toolbar` somewhere, and `tooltip` last in the graph's <svg>.
   * @param {FlameGraph} graph
   * @param {number} covered the height of a fixed header
   */
  constructor(graph, covered = 0) {
    this.covered = covered;
    this.graph = graph;
    this.selected = graph.root;
    this.tooltip = svg("g", { class: "tooltip", role: "tooltip" });
    this.next = button(() => graph.zoomToNextMatch(), { title: "Zoom to the next match" }, "Next");
    this.reset = button(() => graph.zoom(graph.root), {}, "Reset zoom");
    this.matched = html("output");
    this.toolbar = html("div", { class: "flame-toolbar" }, this.matched, this.next, this.reset);
    let byTouch = false;

    graph.addEventListener("change", () => this.update());
    graph.addEventListener("zoom", () => this.scrollTo(graph.zoomed));
    // Chromium lets Tab stop at any SVG element with a focus listener, so only this one has any.
    graph.element.addEventListener("blur", () => this.hideTooltip());
    graph.element.addEventListener("pointerdown", (e) => (byTouch = e.pointerType === "touch"));
    graph.element.addEventListener("pointerleave", (event) => {
      if (event.pointerType !== "touch") this.hideTooltip();
    });
    graph.element.addEventListener("keydown", (event) => this.pressKey(event));
    graph.element.addEventListener("pointermove", (event) => {
      const frame = graph.frameAt(event);
      if (frame && event.pointerType !== "touch") {
        this.showTooltip(frame, event.clientX, event.clientY);
      }
    });
    graph.element.addEventListener("click", (event) => {
      const frame = graph.frameAt(event);
      // A finger cannot point, so its first tap does that.
      const isPointed = !byTouch || (frame === this.selected && this.tooltip.hasChildNodes());
      if (frame && isPointed) graph.zoom((this.selected = frame));
      else if (frame) this.select(frame);
    });
  }

  update() {
    const { graph } = this;
    const { sure, unknown } = graph.matchedWeight();
    const least = formatPercent(sure, graph.root.total);
    const most = formatPercent(sure + unknown, graph.root.total);
    const share = least === most ? least : `${least} to ${most}`;
    const { isEmpty, manner } = graph.found;
    this.matched.textContent = isEmpty ? "" : `Matched${manner}: ${share} of all`;
    this.next.hidden = !graph.root.leadsToMatch;
    this.reset.disabled = graph.zoomed === graph.root;
    if (!graph.drawn.has(this.selected)) this.selected = graph.zoomed;
    graph.drawn.get(this.selected)?.classList.add("selected");
    this.hideTooltip();
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    const { graph, selected } = this;
    const isDrawn = (/** @type {Frame} */ frame) => graph.drawn.has(frame);
    const row = [...graph.drawn.keys()].filter((frame) => frame.depth === selected.depth);
    row.sort((a, b) => a.start - b.start);
    const [widestChild] = selected.children.filter(isDrawn).sort((a, b) => b.total - a.total);
    /** @type {Record<string, Frame | undefined>} */
    const moves = {
      ArrowLeft: row[row.indexOf(selected) - 1],
      ArrowRight: row[row.indexOf(selected) + 1],
      ArrowUp: graph.data.inverted ? selected.parent : widestChild,
      ArrowDown: graph.data.inverted ? widestChild : selected.parent,
    };

    if (event.key === "Enter") graph.zoom(selected);
    else if (event.key === "Escape") graph.zoom(graph.root);
    else if (event.key in moves) this.select(moves[event.key] ?? selected);
    else return;
    event.preventDefault();
  }

  /** @param {Frame} frame */
  select(frame) {
    const element = this.graph.drawn.get(frame);
    if (!element) return;
    this.graph.drawn.get(this.selected)?.classList.remove("selected");
    this.selected = frame;
    element.classList.add("selected");
    this.scrollTo(frame);
    this.graph.element.setAttribute("aria-label", frame.function.name);
    const { left, bottom } = element.getBoundingClientRect();
    this.showTooltip(frame, left, bottom - 8);
  }

  /**
   * Firefox's scrollIntoView() goes to the whole picture, and not to the frame.
   * @param {Frame} frame
   */
  scrollTo(frame) {
    const box = this.graph.drawn.get(frame)?.getBoundingClientRect();
    const pane = this.tooltip.ownerSVGElement?.parentElement;
    const { top, bottom } = pane?.getBoundingClientRect() ?? {
      top: this.covered,
      bottom: innerHeight,
    };
    if (box)
      (pane ?? window).scrollBy(0, Math.min(box.top - top, Math.max(0, box.bottom - bottom)));
  }

  hideTooltip() {
    this.tooltip.replaceChildren();
  }

  /**
   * @param {Frame} frame
   * @param {number} pointerX in the window
   * @param {number} pointerY
   */
  showTooltip(frame, pointerX, pointerY) {
    const origin = this.tooltip.ownerSVGElement?.getBoundingClientRect();
    if (!origin) return;
    const columns = Math.min(100, Math.floor(this.graph.width / 7.5) - 2);
    const heading = wrapLine(frame.function.name, columns);
    const details = describeFrame(this.graph, frame).flatMap((line) => wrapLine(line, columns));
    const texts = [...heading, ...details].map((line, row) => {
      const attributes = { x: 8, y: 18 + row * TOOLTIP_LINE_PIXELS };
      return svg("text", { ...attributes, class: row < heading.length ? "name" : "" }, line);
    });
    this.tooltip.replaceChildren(...texts);

    const width = Math.max(...texts.map((text) => text.getComputedTextLength())) + 16;
    const height = texts.length * TOOLTIP_LINE_PIXELS + 12;
    const x = Math.max(origin.left, Math.min(pointerX + 12, origin.right - width - 4));
    const below = pointerY + 18;
    const scroller = this.tooltip.ownerSVGElement?.parentElement?.getBoundingClientRect();
    const fitsBelow = below + height < Math.min(innerHeight, scroller?.bottom ?? innerHeight);
    const y = fitsBelow ? below : Math.max(0, scroller?.top ?? 0, pointerY - 12 - height);
    this.tooltip.prepend(svg("rect", { width, height, rx: 5 }));
    this.tooltip.setAttribute("transform", `translate(${x - origin.left} ${y - origin.top})`);
  }
}
