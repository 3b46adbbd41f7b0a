// The tables of functions and of groups.
/* exported FunctionsView, capitalised */

/** @param {string} word */
function capitalised(word) {
  return word[0].toUpperCase() + word.slice(1);
}

/**
 * @param {RunPart} part
 * @returns {Column<FunctionRow>[]}
 */
function functionColumns(part) {
  const { measures, functions } = part.profile.data;
  const whole = part.total;
  const estimate = () => doubtAbout(part);
  /** @type {[string, "median" | "p99" | "max"][]} */
  const ranks = [
    ["Median", "median"],
    ["99%", "p99"],
    ["Max", "max"],
  ];
  const hasRanks = part.isWhole && functions.some((about) => about.bars);
  return [
    functionColumn,
    { heading: "Calls", value: (row) => row.self[CALLS], uncertain: doubtAboutCalls },
    {
      heading: "Self",
      value: (row) => row.self[TIME],
      unit: "ns",
      whole,
      uncertain: (row) => row.about.uncertain ?? doubtAbout(part, TIME, row.about),
    },
    { heading: "Total", value: (row) => row.total, unit: "ns", whole, uncertain: estimate },
    ...measures.slice(CALLS + 1).map(({ name, unit }, index) => ({
      heading: capitalised(name),
      value: (/** @type {FunctionRow} */ row) => row.self[CALLS + 1 + index],
      unit,
      uncertain: () => doubtAbout(part, CALLS + 1 + index),
    })),
    ...(hasRanks ? ranks : []).map(([heading, key]) => ({
      heading,
      value: (/** @type {FunctionRow} */ row) => row.about[key],
      unit: /** @type {Unit} */ ("ns"),
    })),
  ];
}

/** @param {Page} page */
function groupsTable(page) {
  const { part } = page;
  const groups = part.groups();
  const total = part.lacksPaths ? "Total, at least" : "Total";
  const uncertain = () => doubtAbout(part);
  if (!groups.length) return [];
  /** @type {Column<typeof groups[number]>[]} */
  const columns = [
    { heading: "Group", value: (row) => row.name },
    callsColumn,
    { heading: "Self", value: (row) => row.self, unit: "ns", whole: part.total, uncertain },
    { heading: total, value: (row) => row.total, unit: "ns", whole: part.total, uncertain },
  ];
  // The bare name would also find functions that have it in theirs.
  const choose = (/** @type {{name: string}} */ { name }) =>
    page.address.set({ search: `^${name.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&")}$` });
  const { element } = new Table(columns, groups, { label: "Groups", sort: total, choose });
  element.classList.add("groups");
  return [element];
}

class FunctionsView {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.element = html("div");
    this.changes = new Changes();
    /** @type {Table<FunctionRow> | undefined} */
    this.table = undefined;
  }

  /** @param {string} sort */
  draw(sort) {
    const { page } = this;
    const { measures } = page.profile.data;
    const others = measures.length > CALLS + 1 ? " Other measures leave out callees." : "";
    this.table = new Table(functionColumns(page.part), [], {
      label: "Functions",
      sort,
      onSort: (chosen) => page.address.set({ sort: chosen }, true),
      choose: (row) => page.chooseFunction(row.about.id),
    });
    const explanation = note(
      `Durations are ${measures[TIME].label}.${others} ~ marks an estimate.`,
    );
    this.element.replaceChildren(explanation, ...groupsTable(page), this.table.element);
  }

  update() {
    const { page, changes } = this;
    const { part, search, chosenFunction, measure } = page;
    const asked = page.address.get("sort");
    // A selection takes some columns away.
    const canSort = functionColumns(part).some(({ heading }) => heading === asked.replace("+", ""));
    const usual = measure ? capitalised(page.profile.data.measures[measure].name) : "Self";
    const sort = canSort ? asked : usual;
    if (changes.has("table", part)) this.draw(sort);
    const { table } = this;
    if (!table) return;
    if (changes.has("rows", table, search) || table.sort !== sort) {
      const captioned = new Set(
        page.profile.paths.captions
          .filter(([, , text]) => search.test(text))
          .map(([path]) => page.profile.paths.functions[path]),
      );
      table.sort = sort;
      table.current = undefined;
      table.setRows(
        [...part.rows.values()].filter(
          ({ about }) => search.isEmpty || search.finds(about) || captioned.has(about.id),
        ),
      );
    }
    if (changes.has("function", table, chosenFunction)) {
      table.mark((row) => row.about === chosenFunction);
      table.goTo(chosenFunction && part.rows.get(chosenFunction.id), false);
    }
  }

  goToNextMatch() {
    this.table?.goTo(this.table.current, true);
  }
}
