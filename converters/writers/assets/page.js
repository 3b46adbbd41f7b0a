// Puts the page together.

/**
 * @typedef {object} PageCall
 * @property {number} total_ns
 * @property {number} begin_ns
 * @property {number} tid
 * @property {number} depth
 * @property {string[]} callers
 * @property {string} export
 * @property {string} [caption]
 * @property {boolean} [counted]
 * @property {boolean} [resumed]
 * @property {boolean} [inferred_end]
 * @property {boolean} [suspended]
 * @property {boolean} [unfinished]
 *
 * @typedef {object} PageFunction times are in nanoseconds
 * @property {number} id
 * @property {string} name
 * @property {string} [wholeName] if `name` is shortened
 * @property {string} file
 * @property {number} line
 * @property {string} groups
 * @property {string} colour
 * @property {boolean} highlight
 * @property {string} [uncertain] why its self time is
 * @property {number} calls
 * @property {boolean} estimated its calls are
 * @property {boolean} [callersEstimated] their division among its callers is
 * @property {number} [timedCalls] if some were only counted
 * @property {number} self
 * @property {number} total
 * @property {Record<string, number>} own by measure, for those other than time and calls
 * @property {number} [min]
 * @property {number} [median]
 * @property {number} [p99]
 * @property {number} [max]
 * @property {[number, number, number, number][]} [bars] place, from, to and calls
 * @property {PageCall[]} longest
 *
 * @typedef {{name: string, calls: number, estimated: boolean, self: number, total: number}} PageGroup
 *
 * @typedef {object} PageData
 * @property {string} times
 * @property {boolean} sampled
 * @property {boolean} keepsCalls
 * @property {boolean} complete
 * @property {string} [filterNote]
 * @property {string[]} notes on idle threads, and on what dominates
 * @property {string[]} [warnings]
 * @property {[string, string][]} facts
 * @property {number} total
 * @property {PageFunction[]} functions
 * @property {[number, number, number, number][]} arcs caller's id, callee's id, calls and total
 * @property {PageGroup[]} groups
 * @property {boolean} lostPaths a group's total may then be too low
 * @property {FlameData[]} flames
 */

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {PageData} data */
function showSummary({ facts, complete, filterNote, notes, warnings = [], times, flames }) {
  const lines = [
    ...(complete ? [] : ["This trace is incomplete: calls are missing."]),
    ...(filterNote ? [filterNote] : []),
    ...warnings,
  ];
  part("title").textContent = document.title;
  part("facts").append(...drawFacts(facts));
  part("warnings").append(...lines.map((line) => html("li", {}, line)));
  part("notes").append(...notes.map((note) => html("p", { class: "note" }, note)));
  part("warnings").hidden = !lines.length;
  part("times").textContent =
    `Durations are ${times}.${flames.length > 2 ? " Other measures leave out callees." : ""}`;
  part("theme").addEventListener("click", () => {
    const { style } = document.documentElement;
    const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark;
    style.colorScheme = isDark ? "light" : "dark";
  });
}

/**
 * @param {FlameData} data
 * @param {(id: number | undefined) => void} onZoom
 */
function showFlame(data, onZoom) {
  const roomForTooltip = 220;
  const graph = new FlameGraph(data);
  const controls = new FlameControls(graph);
  const picture = svg("svg", { class: "flame", width: "100%" }, graph.element, controls.tooltip);
  let zoomed = graph.zoomed;

  graph.addEventListener("change", () => {
    picture.setAttribute("height", `${Math.max(graph.height, roomForTooltip)}`);
    if (zoomed === graph.zoomed) return;
    zoomed = graph.zoomed;
    onZoom(zoomed.function.id);
  });
  part("flame").replaceChildren(picture);
  part("flame-tools").replaceChildren(controls.toolbar);
  part("flame-note").replaceChildren(
    data.subtitle,
    ...data.legend.flatMap((key) => [drawSwatch(key), key.name]),
  );
  graph.resize(part("flame").clientWidth);
  return graph;
}

/**
 * @param {FlameData[]} flames
 * @param {(id: number | undefined) => void} onZoom
 */
function showFlames(flames, onZoom) {
  const menu = /** @type {HTMLSelectElement} */ (part("measure"));
  let graph = showFlame(flames[0], onZoom);
  menu.append(...flames.map(({ measure }) => html("option", {}, measure)));
  menu.addEventListener("change", () => (graph = showFlame(flames[menu.selectedIndex], onZoom)));
  addEventListener("resize", () => graph.resize(part("flame").clientWidth));
}

/**
 * @param {PageData} data
 * @param {(group: string) => void} onChoose
 */
function showGroups(data, onChoose) {
  const total = data.lostPaths ? "Total, at least" : "Total";
  /** @type {Column<PageGroup>[]} */
  const columns = [
    {
      heading: "Group",
      value: (row) => row.name,
      draw: (row) => linkButton(() => onChoose(row.name), row.name),
    },
    callsColumn,
    { heading: "Self", value: (row) => row.self, unit: "ns", whole: data.total },
    { heading: total, value: (row) => row.total, unit: "ns", whole: data.total },
  ];
  part("groups").append(new SortableTable(columns, data.groups, 3).element);
  part("groups").hidden = !data.groups.length;
}

function startPage() {
  const data = /** @type {PageData} */ (embeddedData());
  const filter = /** @type {HTMLInputElement} */ (part("filter"));
  /** @type {Column<PageFunction>[]} */
  const columns = [
    { heading: "Function", value: (row) => row.name, draw: (row) => functionLink(row, visit) },
    callsColumn,
    {
      heading: "Self",
      value: (row) => row.self,
      unit: "ns",
      whole: data.total,
      uncertain: (row) => row.uncertain,
    },
    { heading: "Total", value: (row) => row.total, unit: "ns", whole: data.total },
    ...otherMeasures(data).map(({ measure, heading, unit }) => ({
      heading,
      unit,
      value: (/** @type {PageFunction} */ row) => row.own[measure],
    })),
  ];
  /** @type {Column<PageFunction>[]} */
  const spread = [
    { heading: "Median", value: (row) => row.median, unit: "ns" },
    { heading: "99%", value: (row) => row.p99, unit: "ns" },
    { heading: "Max", value: (row) => row.max, unit: "ns" },
  ];
  const table = new SortableTable(
    data.sampled && !data.keepsCalls ? columns : [...columns, ...spread],
    data.functions,
    2,
  );

  /** @param {PageFunction | undefined} about */
  function choose(about) {
    if (!about) return;
    table.choose(about);
    part("detail").replaceChildren(...drawDetail(data, about, visit));
  }

  /** @param {PageFunction} about */
  function visit(about) {
    const detail = part("detail");
    const losesFocus = detail.contains(document.activeElement);
    choose(about);
    if (losesFocus) detail.focus({ preventScroll: true });
    detail.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  filter.addEventListener("input", () => {
    const matches = textMatcher(filter.value);
    table.setRows(
      data.functions.filter(({ name, file, groups }) =>
        [name, file, ...groups.split(",")].some(matches),
      ),
    );
  });
  showSummary(data);
  part("functions").append(table.element);
  showGroups(data, (group) => {
    filter.value = group;
    table.setRows(data.functions.filter(({ groups }) => groups.split(",").includes(group)));
    filter.focus();
  });
  choose(data.functions.find((about) => about.highlight) ?? [...table.drawn.keys()][0]);
  showFlames(data.flames, (id) => choose(data.functions.find((about) => about.id === id)));
}

startPage();
