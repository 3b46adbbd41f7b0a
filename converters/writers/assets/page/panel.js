// The panel about the chosen function, or about where to begin.
/* exported Panel, drawFacts */

const STARTING_FUNCTIONS = 6;

/** @param {[string, string][]} facts */
function drawFacts(facts) {
  return html(
    "dl",
    {},
    ...facts.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );
}

/**
 * @param {Page} page
 * @param {string} label
 * @param {Neighbour[]} rows
 * @param {string} heading of their times
 * @param {number} whole
 */
function drawFunctionList(page, label, rows, heading, whole) {
  if (!rows.length) return [];
  /** @type {Column<Neighbour>[]} */
  const columns = [
    functionColumn,
    callsColumn,
    {
      heading,
      value: (row) => row.total,
      unit: "ns",
      whole,
      uncertain: () => doubtAbout(page.part),
    },
  ];
  const choose = (/** @type {Neighbour} */ row) => page.chooseFunction(row.about.id);
  const sorted = [...rows].sort((a, b) => b.total - a.total);
  return [html("h3", {}, label), new Table(columns, sorted, { label, choose }).element];
}

/**
 * Explains the figures that would otherwise look wrong.
 * @param {Profile} profile
 * @param {FunctionRow} row
 */
function remarksOn({ data }, { about, self, total }) {
  return [
    !total &&
      (about.counted || data.sampled
        ? "Its time shows as 0 ns because no sample found it."
        : "Its time shows as 0 ns because it is below the probes' cost, or is all idle waiting."),
    total > 0 && about.uncertain && `It has ${about.uncertain}.`,
    total > 0 &&
      !self[CALLS] &&
      "It has time but no calls, since its calls began before the time that is shown.",
    about.timedCalls !== undefined &&
      `Timed calls: ${formatCount(about.timedCalls)}. The others were counted, and their time comes ` +
        "from samples. For durations, record with --time GLOB or --every-call.",
  ].flatMap((remark) => (remark ? [note(remark)] : []));
}

/**
 * @param {Page} page
 * @param {FunctionRow} row
 */
function drawSums(page, row) {
  const { part, profile } = page;
  /** @type {(measure: number, own?: FunctionData) => string} */
  const mark = (measure, own) => (doubtAbout(part, measure, own) ? "~" : "");
  const share = (/** @type {number} */ ns) =>
    `${formatDuration(ns)} (${formatPercent(ns, part.total)})`;
  /** @type {[string, string][]} */
  const others = profile.data.measures
    .slice(CALLS + 1)
    .map(({ name, unit }, i) => [
      capitalised(name),
      mark(CALLS + 1 + i) + formatAmount(row.self[CALLS + 1 + i], unit),
    ]);
  return [
    drawFacts([
      ["Calls", formatCalls(row.self[CALLS], row.estimated)],
      ["Self", mark(TIME, row.about) + share(row.self[TIME])],
      ["Total", mark(TIME) + share(row.total)],
    ]),
    ...(others.length ? [note("Without its callees:"), drawFacts(others)] : []),
    ...remarksOn(profile, row),
  ];
}

/**
 * @param {Page} page
 * @param {FunctionData} about
 */
function drawHeading(page, about) {
  const { address, profile } = page;
  const hidden = [...page.part.narrowing.hidden, about.id].join(".");
  const groups = about.groups && `, in ${about.groups.replaceAll(",", ", ")}`;
  const close = button(
    () => page.chooseFunction(undefined),
    { "aria-label": "Choose no function" },
    "×",
  );
  return [
    html("div", { class: "heading" }, html("h2", {}, about.name), close),
    note(about.file ? `${about.file}:${about.line}` : "in a library", groups),
    ...(about.wholeName
      ? [
          html(
            "details",
            { class: "note" },
            html("summary", {}, "Whole name"),
            html("div", {}, about.wholeName),
          ),
        ]
      : []),
    html(
      "div",
      { class: "actions" },
      button(
        () => address.set({ focus: `${about.id}`, zoom: "" }),
        { title: "Keep only it and its callees" },
        "Focus",
      ),
      button(
        () => address.set({ hide: hidden, ...page.choosing(undefined) }),
        { title: "Charge it to its callers" },
        "Hide",
      ),
      ...(profile.sources?.extents.has(about.id)
        ? [button(() => address.set({ tab: "source" }), {}, "Show source")]
        : []),
    ),
  ];
}

class Panel {
  /**
   * @param {Page} page
   * @param {HTMLElement} element
   */
  constructor(page, element) {
    this.page = page;
    this.element = element;
    this.changes = new Changes();
    this.call = html("div");
  }

  drawStart() {
    const { page } = this;
    const { timeline } = page.profile;
    const rows = [...page.part.rows.values()].sort((a, b) => b.self[TIME] - a.self[TIME]);
    const listed = (/** @type {FunctionRow[]} */ some) =>
      some.slice(0, STARTING_FUNCTIONS).map(({ about, self, estimated }) => ({
        about,
        calls: self[CALLS],
        estimated,
        total: self[TIME],
      }));
    return [
      html("h2", {}, "Where to begin"),
      ...(timeline ? drawStandouts(page, timeline) : []),
      ...drawFunctionList(
        page,
        "Highlighted",
        listed(rows.filter(({ about }) => about.highlight)),
        "Self",
        page.part.total,
      ),
      ...drawFunctionList(page, "Most self time", listed(rows), "Self", page.part.total),
    ];
  }

  /** @param {FunctionData} about */
  drawFunction(about) {
    const { page } = this;
    const row = page.part.rows.get(about.id);
    const { callers, callees } = page.part.neighbours(about);
    return [
      ...drawHeading(page, about),
      this.call,
      ...(row ? drawSums(page, row) : [note("It was not seen in the selection.")]),
      ...drawDurations(page, about),
      ...drawSlowest(page, about),
      ...drawFunctionList(page, "Callers", callers, "Total", row?.total ?? 0),
      ...drawFunctionList(page, "Callees", callees, "Total", row?.total ?? 0),
    ];
  }

  update() {
    const { page, element, changes } = this;
    const { chosenFunction, chosenCall, part } = page;
    const hadFocus = element.contains(document.activeElement);
    if (changes.has("function", chosenFunction, part)) {
      element.replaceChildren(
        ...(chosenFunction ? this.drawFunction(chosenFunction) : this.drawStart()),
      );
      element.scrollTop = 0;
    }
    if (changes.has("call", page.address.get("call"))) {
      this.call.replaceChildren(...(chosenCall ? [drawChosenCall(page, chosenCall)] : []));
    }
    if (hadFocus && !element.contains(document.activeElement))
      element.focus({ preventScroll: true });
  }
}
