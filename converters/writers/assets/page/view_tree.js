// The call tree of the selection, from the top down or from the bottom up.
/* exported TreeView */

const MOST_OPENED_LEVELS = 40;

/**
 * From the bottom up, a row stands for the paths of its outermost row's function that come from
 * these callers, and has that function's amounts.
 * @typedef {object} TreeRow
 * @property {FunctionData} about
 * @property {TreeRow | undefined} parent
 * @property {number} depth
 * @property {{start: PathNode, at: PathNode}[]} paths
 * @property {number} calls
 * @property {boolean} estimated
 * @property {number} self
 * @property {number} total
 * @property {boolean} isOpen
 * @property {TreeRow[]} [children] made when they are first needed
 */

/** @param {PathNode} node */
function nodesUnder(node, nodes = /** @type {PathNode[]} */ ([])) {
  for (const child of node.children.values()) {
    nodes.push(child);
    nodesUnder(child, nodes);
  }
  return nodes;
}

class TreeView {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.element = html("div");
    this.changes = new Changes();
    /** @type {TreeRow[]} */
    this.roots = [];
    /** @type {Table<TreeRow> | undefined} */
    this.table = undefined;
    this.directions = ["down", "up"].map((way) =>
      button(
        () => page.address.set({ tree: way === "up" ? way : "" }),
        {},
        way === "up" ? "Bottom-up" : "Top-down",
      ),
    );
    this.explanation = note();
    this.element.append(
      html(
        "div",
        { class: "bar" },
        html("div", { class: "switch" }, ...this.directions),
        this.explanation,
      ),
    );
  }

  get isBottomUp() {
    return this.page.address.get("tree") === "up";
  }

  /**
   * @param {TreeRow["paths"]} paths
   * @param {TreeRow | undefined} parent
   */
  rowsOf(paths, parent) {
    const { part, measure } = this.page;
    /** @type {Map<FunctionData, TreeRow["paths"]>} */
    const byFunction = new Map();
    for (const path of paths) addToList(byFunction, path.at.about, path);
    const rows = Array.from(byFunction, ([about, own]) => {
      const sum = (/** @type {(node: PathNode) => number} */ of) =>
        own.reduce((all, { start }) => all + of(start), 0);
      const worker = own[0].start.about;
      const isFunction = this.isBottomUp && !parent;
      return {
        about,
        parent,
        depth: parent ? parent.depth + 1 : 0,
        paths: own,
        calls: sum((node) => node.self[CALLS]),
        estimated: isFunction
          ? Boolean(part.rows.get(about.id)?.estimated || part.lacksPaths)
          : part.estimatesPaths(worker) || (this.isBottomUp && part.lacksPaths),
        self: sum((node) => node.self[measure]),
        total: sum((node) => (this.isBottomUp ? node.self : node.total)[measure]),
        isOpen: false,
      };
    });
    return rows.sort((a, b) => b.total - a.total);
  }

  /**
   * @param {TreeRow} row
   * @returns {TreeRow[]}
   */
  childrenOf(row) {
    if (row.children) return row.children;
    const next = row.paths.flatMap(({ start, at }) => {
      if (this.isBottomUp) return at.parent?.parent ? [{ start, at: at.parent }] : [];
      return Array.from(at.children.values(), (child) => ({ start: child, at: child }));
    });
    return (row.children = this.rowsOf(next, row));
  }

  /** @param {TreeRow} row */
  hasChildren({ paths }) {
    return paths.some(({ at }) => (this.isBottomUp ? at.parent?.parent : at.children.size));
  }

  /**
   * @param {TreeRow[]} rows
   * @returns {TreeRow[]}
   */
  flatten(rows) {
    return rows.flatMap((row) =>
      row.isOpen ? [row, ...this.flatten(this.childrenOf(row))] : [row],
    );
  }

  /**
   * Opening goes on for as long as one row has most of the amount.
   * @param {TreeRow} row
   * @param {boolean} isOpen
   */
  setOpen(row, isOpen) {
    row.isOpen = isOpen && this.hasChildren(row);
    for (let at = row, level = 0; at.isOpen && level < MOST_OPENED_LEVELS; level++) {
      const [heaviest] = this.childrenOf(at);
      if (heaviest.total <= row.total / 2) break;
      (at = heaviest).isOpen = this.hasChildren(heaviest);
    }
    this.table?.setRows(this.flatten(this.roots));
  }

  /**
   * @param {TreeRow} row
   * @param {string} key
   */
  pressKey(row, key) {
    if (key === "ArrowRight" && row.isOpen) this.table?.goTo(this.childrenOf(row)[0], true);
    else if (key === "ArrowLeft" && !row.isOpen) this.table?.goTo(row.parent, true);
    else if (key === "ArrowRight" || key === "ArrowLeft") this.setOpen(row, !row.isOpen);
    else return false;
    return true;
  }

  /** @param {TreeRow} row */
  drawName(row) {
    const twisty = html("span", { class: "twisty" });
    twisty.addEventListener("click", (event) => {
      event.stopPropagation();
      this.setOpen(row, !row.isOpen);
    });
    const name = html(
      "div",
      { class: "branch", style: `--depth: ${row.depth}` },
      twisty,
      functionName(row.about),
    );
    name.classList.toggle("matched", this.page.search.finds(row.about));
    return name;
  }

  makeTable() {
    const { page, isBottomUp } = this;
    const { part, measure } = page;
    const { unit } = page.profile.data.measures[measure];
    const whole = Math.abs(part.root.total[measure]);
    /** @type {Column<TreeRow>[]} */
    const columns = [
      {
        heading: isBottomUp ? "Function, and its callers" : "Function",
        value: (row) => row.about.name,
        draw: (row) => this.drawName(row),
      },
      ...(isBottomUp
        ? []
        : [
            {
              heading: "Total",
              value: (/** @type {TreeRow} */ row) => row.total,
              unit,
              whole,
              uncertain: () => doubtAbout(part, measure),
            },
          ]),
      {
        heading: "Self",
        value: (row) => row.self,
        unit,
        whole,
        uncertain: (row) =>
          (measure === TIME && row.paths[0].start.about.uncertain) ||
          doubtAbout(part, measure, row.paths[0].start.about),
      },
      callsColumn,
    ];
    return new Table(columns, this.flatten(this.roots), {
      label: "Call tree",
      choose: (row) => page.chooseFunction(row.about.id),
      pressKey: (row, key) => this.pressKey(row, key),
      attributes: (row) => ({
        "aria-level": row.depth + 1,
        ...(this.hasChildren(row) && { "aria-expanded": `${row.isOpen}` }),
      }),
    });
  }

  /**
   * Opens the tree down to a row of one of these functions, and goes there.
   * @param {(about: FunctionData) => boolean} isWanted
   * @param {boolean} goesOn past the current row, to the next heaviest
   */
  reveal(isWanted, goesOn) {
    const { part, measure } = this.page;
    const current = this.table?.current;
    if (!goesOn && current && isWanted(current.about)) return;
    /** @type {TreeRow | undefined} */
    let found;
    if (this.isBottomUp) {
      const rows = this.roots.filter((row) => isWanted(row.about));
      found = rows[goesOn && current ? (rows.indexOf(current) + 1) % rows.length : 0];
    } else {
      const nodes = nodesUnder(part.root).filter((node) => isWanted(node.about));
      nodes.sort((a, b) => b.total[measure] - a.total[measure]);
      const chain = [];
      /** @type {PathNode | undefined} */
      let node =
        nodes[goesOn && current ? (nodes.indexOf(current.paths[0].at) + 1) % nodes.length : 0];
      for (; node?.parent; node = node.parent) chain.unshift(node.about);
      for (const about of chain) {
        if (found) found.isOpen = true;
        found = (found ? this.childrenOf(found) : this.roots).find((row) => row.about === about);
      }
    }
    this.table?.setRows(this.flatten(this.roots));
    this.table?.goTo(found, false);
  }

  goToNextMatch() {
    this.reveal((about) => this.page.search.finds(about), true);
  }

  update() {
    const { page, changes, isBottomUp } = this;
    const { part, chosenFunction } = page;
    if (changes.has("tree", part, page.measure, isBottomUp)) {
      const nodes = isBottomUp ? nodesUnder(part.root) : [...part.root.children.values()];
      this.roots = this.rowsOf(
        nodes.map((node) => ({ start: node, at: node })),
        undefined,
      );
      this.table?.element.remove();
      this.table = this.makeTable();
      this.element.append(this.table.element);
      this.directions.forEach((each, i) =>
        each.setAttribute("aria-pressed", `${isBottomUp === (i === 1)}`),
      );
      this.explanation.textContent = `Amounts are ${page.profile.data.measures[page.measure].label}.`;
      if (!isBottomUp && this.roots.length) this.setOpen(this.roots[0], true);
    }
    if (changes.has("search", page.search)) this.table?.draw();
    if (changes.has("function", chosenFunction, this.table)) {
      this.table?.mark((row) => row.about === chosenFunction);
      if (chosenFunction) this.reveal((about) => about === chosenFunction, false);
    }
  }
}
