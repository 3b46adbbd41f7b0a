// The panel about the chosen function.
/* exported drawDetail, drawFacts, drawSwatch, functionLink, otherMeasures */

/** @param {PageData} data */
function otherMeasures({ flames }) {
  return flames.slice(2).map(({ measure, unit }) => ({
    measure,
    unit,
    heading: measure[0].toUpperCase() + measure.slice(1),
  }));
}

/** @param {[string, string][]} facts */
function drawFacts(facts) {
  return facts.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
}

/** @param {{colour: string, highlight?: boolean}} about */
function drawSwatch({ colour, highlight }) {
  const swatch = html("span", { class: highlight ? "swatch highlight" : "swatch" });
  swatch.style.background = colour;
  return swatch;
}

/** @param {PageFunction} about */
function placeOf({ file, line }) {
  return file ? `${file}:${line}` : "in a library";
}

/**
 * @param {PageFunction} about
 * @param {(about: PageFunction) => void} choose
 */
function functionLink(about, choose) {
  const link = linkButton(() => choose(about), drawSwatch(about), about.name);
  link.title = `${about.name}\n${placeOf(about)}`;
  link.classList.toggle("highlight", about.highlight);
  return link;
}

/**
 * Both axes are logarithmic, so that a single slow call shows beside a million usual ones.
 * @param {PageFunction} about
 */
function drawDurations({ bars, min = 0, median = 0, p99 = 0, max = 0 }) {
  if (!bars) return [];
  const tallest = Math.log1p(Math.max(...bars.map((bar) => bar[3])));
  const [lastPlace, , endNs] = bars[bars.length - 1];
  const chart = html("div", { class: "histogram", role: "img", "aria-label": "Durations" });
  chart.style.gridTemplateColumns = `repeat(${lastPlace + 1}, 1fr)`;
  for (const [place, fromNs, toNs, calls] of bars) {
    const range = `${formatAmount(fromNs, "ns")} to ${formatAmount(toNs, "ns")}`;
    const bar = html("div", { title: `${range}: ${formatCount(calls)}` });
    bar.style.gridColumn = `${place + 1}`;
    bar.style.height = `${(100 * Math.log1p(calls)) / tallest}%`;
    chart.append(bar);
  }
  const labels = [formatAmount(bars[0][1], "ns"), "logarithmic scales", formatAmount(endNs, "ns")];
  const ranks = Object.entries({ Min: min, Median: median, "99%": p99, Max: max });
  return [
    html("h3", {}, "Durations"),
    html("dl", {}, ...drawFacts(ranks.map(([name, ns]) => [name, formatAmount(ns, "ns")]))),
    chart,
    html("div", { class: "axis note" }, ...labels.map((label) => html("span", {}, label))),
  ];
}

/** @param {PageFunction} about */
function drawCounted({ timedCalls }) {
  if (timedCalls === undefined) return [];
  const text =
    `Timed calls: ${formatCount(timedCalls)}. The others were counted, and their time comes ` +
    "from samples. For durations, record with --time GLOB or --every-call.";
  return [html("p", { class: "note" }, text)];
}

/**
 * @param {PageData} data
 * @param {PageFunction} about
 */
function whyNoCalls({ sampled, keepsCalls }, { timedCalls }) {
  if (keepsCalls) return "“ctrace slowest” lists those that were kept.";
  if (sampled) return "A summary has no single calls.";
  if (timedCalls === 0) return "None was seen to be slow.";
  return "Left out to keep the page small; “ctrace slowest” lists them.";
}

/** @param {PageCall} call */
function drawCall(call) {
  const marks = /** @type {const} */ ([
    "counted",
    "resumed",
    "inferred_end",
    "suspended",
    "unfinished",
  ])
    .filter((mark) => call[mark])
    .map((mark) => ` [${mark.replace("_", " ")}]`);
  const callers = [...call.callers, ...(call.depth > call.callers.length ? ["…"] : [])];
  const place = `at ${formatAmount(call.begin_ns, "ns")} in thread ${call.tid}`;
  return html(
    "li",
    {},
    html("b", {}, call.counted ? "at least " : "", formatAmount(call.total_ns, "ns")),
    " ",
    html("span", { class: "caption" }, call.caption ?? ""),
    ...marks,
    html("p", { class: "note" }, place, callers.length ? `, under ${callers.join(" < ")}` : ""),
    html("p", { class: "note" }, html("code", {}, call.export)),
  );
}

/**
 * @param {string} heading
 * @param {Neighbour[]} neighbours
 * @param {number} whole
 * @param {(about: PageFunction) => void} choose
 */
function drawNeighbours(heading, neighbours, whole, choose) {
  if (!neighbours.length) return [];
  /** @type {Column<Neighbour>[]} */
  const columns = [
    {
      heading: "Function",
      value: (row) => row.about.name,
      draw: (row) => functionLink(row.about, choose),
    },
    callsColumn,
    { heading: "Total", value: (row) => row.total, unit: "ns", whole },
  ];
  const table = new SortableTable(columns, neighbours, 2).element;
  table.id = heading.toLowerCase();
  return [html("h3", {}, heading), table];
}

/**
 * @typedef {{about: PageFunction, calls: number, estimated?: boolean, total: number}} Neighbour
 *
 * @param {PageData} data
 * @param {PageFunction} about
 * @param {(about: PageFunction) => void} choose
 */
function drawDetail(data, about, choose) {
  const byId = new Map(data.functions.map((each) => [each.id, each]));
  /** @type {(ownEnd: 0 | 1) => Neighbour[]} */
  const neighbours = (ownEnd) =>
    data.arcs.flatMap((arc) => {
      const other = arc[ownEnd] === about.id && byId.get(arc[1 - ownEnd]);
      const estimated = byId.get(arc[1])?.callersEstimated;
      return other ? [{ about: other, calls: arc[2], estimated, total: arc[3] }] : [];
    });
  const share = (/** @type {number} */ ns) =>
    `${formatAmount(ns, "ns")} (${formatPercent(ns, data.total)})`;
  const groups = about.groups && `, in ${about.groups.replaceAll(",", ", ")}`;

  return [
    html("h2", {}, about.name),
    html("p", { class: "note" }, `${placeOf(about)}${groups}`),
    ...(about.wholeName
      ? [html("details", { class: "note" }, html("summary", {}, "Whole name"), about.wholeName)]
      : []),
    html(
      "dl",
      {},
      ...drawFacts([
        ["Calls", formatCalls(about.calls, about.estimated)],
        ["Self", share(about.self)],
        ["Total", share(about.total)],
      ]),
      ...drawFacts(
        otherMeasures(data).map(({ measure, heading, unit }) => [
          heading,
          formatAmount(about.own[measure], unit),
        ]),
      ),
    ),
    ...(about.uncertain ? [html("p", { class: "note" }, `It has ${about.uncertain}.`)] : []),
    ...drawCounted(about),
    ...drawNeighbours("Callers", neighbours(1), about.total, choose),
    ...drawNeighbours("Callees", neighbours(0), about.total, choose),
    ...drawDurations(about),
    html("h3", {}, "Slowest calls"),
    about.longest.length
      ? html("ol", { class: "calls" }, ...about.longest.map(drawCall))
      : html("p", { class: "note" }, whyNoCalls(data, about)),
  ];
}
