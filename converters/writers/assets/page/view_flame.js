// The flame graph of the selection.
/* exported FlameView, FlamePane */

const TOOLTIP_ROOM_PIXELS = 240;

/** A flame graph in the page, whose zoom is in the address as the path of functions to it. */
class FlamePane {
  /**
   * @param {Page} page
   * @param {FlameData} data
   * @param {"zoom" | "compared"} key
   * @param {(frame: Frame) => FunctionData | undefined} functionOf
   */
  constructor(page, data, key, functionOf) {
    const graph = new FlameGraph(data);
    const controls = new FlameControls(graph);
    const picture = svg("svg", { class: "flame", width: "100%" }, graph.element, controls.tooltip);
    const legend = data.legend.map(drawKey);
    this.page = page;
    this.graph = graph;
    this.key = key;
    this.functionOf = functionOf;
    this.changes = new Changes();
    this.bar = html(
      "div",
      { class: "bar" },
      note(html("span", { class: "lead" }, data.subtitle), ...legend),
      controls.toolbar,
    );
    this.scroller = html("div", { class: "scroller flame-scroller", tabindex: -1 }, picture);
    graph.element.setAttribute("aria-label", "Flame graph");
    graph.addEventListener("change", () => {
      picture.setAttribute("height", `${Math.max(graph.height, TOOLTIP_ROOM_PIXELS)}`);
    });
    graph.addEventListener("zoom", () => {
      const ids = [];
      for (let frame = graph.zoomed; frame.parent; frame = frame.parent)
        ids.unshift(this.idOf(frame));
      const chosen = ids.length ? functionOf(graph.zoomed) : undefined;
      page.address.set({ [key]: ids.join("."), ...(chosen && page.choosing(chosen.id)) });
    });
    new ResizeObserver(() => this.update()).observe(this.scroller);
  }

  /** @param {Frame} frame */
  idOf(frame) {
    return this.key === "zoom"
      ? frame.function.id
      : this.graph.data.functions.indexOf(frame.function);
  }

  update() {
    const { graph, page, changes } = this;
    const [zoom, width] = [page.address.get(this.key), this.scroller.clientWidth];
    if (!width || !changes.has("drawing", zoom, page.search, page.chosenFunction, width)) return;
    if (changes.has("search", page.search)) graph.search(page.search);
    graph.zoomed = graph.root;
    // Under another measure or selection, only the start of the path may be there.
    for (const id of zoom ? zoom.split(".") : []) {
      const child = graph.zoomed.children.find((frame) => `${this.idOf(frame)}` === id);
      if (!child) break;
      graph.zoomed = child;
    }
    const { chosenFunction } = page;
    graph.marked =
      chosenFunction &&
      graph.frames.find((frame) => this.functionOf(frame) === chosenFunction)?.function;
    graph.resize(width);
  }
}

/**
 * @param {RunPart} part
 * @param {number} measure
 * @returns {FlameData}
 */
function flameOf(part, measure) {
  const { unit, label } = part.profile.data.measures[measure];
  /** @type {Map<FunctionData, number>} */
  const numbers = new Map();
  /** @type {FlameData["frames"]} */
  const frames = [];
  let shrinkage = 0;

  /** @type {(node: PathNode, depth: number) => number} */
  const addFrame = (node, depth) => {
    const { about, self, rest } = node;
    const captions = node.captions.sort((a, b) => b[0] - a[0]).slice(0, 5);
    const extras = { captions, estimated: part.estimatesPaths(about) };
    const own = Math.max(0, self[measure]);
    if (!numbers.has(about)) numbers.set(about, numbers.size);
    /** @type {FlameData["frames"][number]} */
    const frame = [
      depth,
      numbers.get(about) ?? 0,
      self[CALLS],
      own,
      own + Math.max(0, rest[measure]),
      extras,
    ];
    frames.push(frame);
    shrinkage += own - self[measure];
    const children = [...node.children.values()].sort((a, b) =>
      a.about.name < b.about.name ? -1 : 1,
    );
    for (const child of children) frame[4] += addFrame(child, depth + 1);
    if (depth && !frame[4]) frames.pop();
    return frame[4];
  };
  const total = addFrame(part.root, 0);
  const sentences = [
    `Width is ${label}: ${formatAmount(total, unit)} in all.`,
    shrinkage > 0 && `Paths that shrank it, by ${formatAmount(shrinkage, unit)}, are not drawn.`,
    measure === CALLS &&
      part.profile.data.countedCalls &&
      "Counted calls are divided among paths by estimate.",
  ];
  return {
    unit,
    subtitle: sentences.filter(Boolean).join(" "),
    inverted: true,
    reverse: false,
    legend: part.profile.data.legend,
    functions: [...numbers.keys()],
    frames,
  };
}

class FlameView {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.element = html("div");
    this.changes = new Changes();
    /** @type {FlamePane | undefined} */
    this.pane = undefined;
  }

  update() {
    const { page } = this;
    if (this.changes.has("graph", page.part, page.measure)) {
      this.pane = new FlamePane(page, flameOf(page.part, page.measure), "zoom", (frame) =>
        page.profile.functionOf(frame.function.id ?? -1),
      );
      this.element.replaceChildren(this.pane.bar, this.pane.scroller);
    }
    this.pane?.update();
  }

  goToNextMatch() {
    this.pane?.graph.zoomToNextMatch();
  }
}
