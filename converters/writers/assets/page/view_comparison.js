// What changed between the old runs and the new ones.
/* exported ComparisonView */

/** @returns {Column<ChangeData>[]} */
function changeColumns() {
  return [
    {
      heading: "Function",
      value: (row) => row.name,
      draw: (row) => html("span", { class: "name" }, html("bdi", {}, row.name)),
    },
    {
      heading: "Change",
      value: (row) => Math.abs(row.new - row.old),
      uncertain: (row) => row.uncertain,
      draw: (row) =>
        html(
          "span",
          { class: row.new > row.old ? "grew" : "shrank" },
          (row.new > row.old ? "+" : "") + formatDuration(row.new - row.old),
        ),
    },
    { heading: "%", value: (row) => row.new / (row.old || 1), draw: (row) => row.relative },
    { heading: "Interval", value: (row) => row.interval },
    { heading: "Old self", value: (row) => row.old, unit: "ns" },
    { heading: "New self", value: (row) => row.new, unit: "ns" },
    { heading: "Old calls", value: (row) => row.oldCalls, uncertain: doubtAboutCalls },
    { heading: "New calls", value: (row) => row.newCalls, uncertain: doubtAboutCalls },
  ];
}

class ComparisonView {
  /**
   * @param {Page} page
   * @param {ComparisonData} data
   */
  constructor(page, data) {
    /** @type {(of: {name: string, file?: string}) => string} */
    const keyOf = ({ name, file = "" }) => JSON.stringify([name, file]);
    const byName = new Map(page.profile.data.functions.map((about) => [keyOf(about), about]));
    /** @type {(of: {name: string, file?: string}) => FunctionData | undefined} */
    this.functionOf = (of) => byName.get(keyOf(of));
    this.page = page;
    this.changes = new Changes();
    this.real = data.changes.filter((change) => change.real);
    this.table = new Table(changeColumns(), this.real, {
      label: "Changes",
      sort: "Change",
      choose: (row) => page.chooseFunction(this.functionOf(row)?.id),
    });
    this.table.element.classList.add("changes");
    this.pane = new FlamePane(page, data.flame, "compared", (frame) =>
      this.functionOf(frame.function),
    );
    const noisy = data.changes.length - this.real.length;
    const sentences = [
      `${data.title}.`,
      data.method,
      this.real.length ? "" : "No single function changed by more than its noise.",
      noisy && `Functions that differ only within noise: ${formatCount(noisy)}.`,
      "These figures are per run. The other views add up the new runs, and a selection there does not narrow this one.",
    ];
    const alarm = "A trace is incomplete, so these figures lack calls.";
    this.element = html(
      "div",
      {},
      html("h3", {}, data.headline),
      note(sentences.filter(Boolean).join(" ")),
      ...(data.complete ? [] : [html("p", { class: "alarm" }, alarm)]),
      ...(this.real.length ? [this.table.element] : []),
      this.pane.bar,
      this.pane.scroller,
    );
  }

  update() {
    const { search, chosenFunction } = this.page;
    if (this.changes.has("search", search)) {
      this.table.setRows(this.real.filter((row) => search.isEmpty || search.finds(row)));
    }
    this.table.mark((row) => Boolean(chosenFunction) && this.functionOf(row) === chosenFunction);
    this.pane.update();
  }

  goToNextMatch() {
    this.pane.graph.zoomToNextMatch();
  }
}
