// A table that sorts by any column.
/* exported SortableTable, callsColumn, linkButton */

const ROWS_AT_A_TIME = 200;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => number | string | undefined} value what it sorts by
 * @property {Unit} [unit]
 * @property {number} [whole] draws a bar for the value's share of this
 * @property {(row: Row) => string | undefined} [uncertain] why the value is, if so
 * @property {(row: Row) => Node} [draw]
 */

/**
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
function linkButton(action, ...children) {
  const button = html("button", { type: "button", class: "link" }, ...children);
  button.addEventListener("click", action);
  return button;
}

/** @type {Column<{calls: number, estimated?: boolean}>} */
const callsColumn = {
  heading: "Calls",
  value: (row) => row.calls,
  uncertain: (row) => (row.estimated ? "an estimate: the filters divide counted calls" : undefined),
};

/** @template Row */
class SortableTable {
  /**
   * @param {Column<Row>[]} columns the first has text, the others numbers
   * @param {Row[]} rows
   * @param {number} sortedBy
   */
  constructor(columns, rows, sortedBy) {
    this.columns = columns;
    this.sortedBy = sortedBy;
    this.descending = true;
    this.rows = rows;
    this.shown = ROWS_AT_A_TIME;
    /** @type {Row | undefined} */
    this.chosen = undefined;
    /** @type {Map<Row, HTMLElement>} */
    this.drawn = new Map();
    this.headings = columns.map(({ heading }, index) =>
      html(
        "th",
        { scope: "col" },
        linkButton(() => this.sortBy(index), heading),
      ),
    );
    this.body = html("tbody");
    this.more = html("button", { type: "button", class: "more" });
    this.more.addEventListener("click", () => {
      this.shown += ROWS_AT_A_TIME;
      this.draw();
    });
    const table = html("table", {}, html("thead", {}, html("tr", {}, ...this.headings)), this.body);
    this.element = html("div", { class: "scroller" }, table, this.more);
    this.draw();
  }

  /** @param {number} column */
  sortBy(column) {
    this.descending = column === this.sortedBy ? !this.descending : column > 0;
    this.sortedBy = column;
    this.draw();
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.shown = ROWS_AT_A_TIME;
    this.draw();
  }

  /** @param {Row} row */
  choose(row) {
    this.chosen = row;
    for (const [each, element] of this.drawn) element.classList.toggle("chosen", each === row);
  }

  draw() {
    const { value } = this.columns[this.sortedBy];
    const sorted = [...this.rows].sort((left, right) => {
      const [a, b] = [value(left) ?? -1, value(right) ?? -1];
      const order = typeof a === "string" ? a.localeCompare(`${b}`) : a - Number(b);
      return this.descending ? -order : order;
    });
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    const order = this.descending ? "descending" : "ascending";
    this.headings[this.sortedBy].setAttribute("aria-sort", order);
    this.drawn = new Map(sorted.slice(0, this.shown).map((row) => [row, this.drawRow(row)]));
    this.body.replaceChildren(...this.drawn.values());
    if (!sorted.length) this.body.append(html("tr", {}, html("td", { class: "note" }, "None")));
    this.more.hidden = sorted.length <= this.shown;
    this.more.textContent = `Show more of ${formatCount(sorted.length)}`;
  }

  /** @param {Row} row */
  drawRow(row) {
    const cells = this.columns.map(({ value, unit = "count", whole, uncertain, draw }) => {
      const amount = value(row);
      if (draw) return html("td", {}, draw(row));
      if (typeof amount !== "number") return html("td");
      const cell = html("td", {}, formatAmount(amount, unit));
      if (whole) {
        cell.className = "share";
        cell.title = formatPercent(amount, whole);
        cell.style.setProperty("--share", `${Math.min(1, amount / whole)}`);
      }
      const doubt = uncertain?.(row);
      if (doubt) {
        cell.prepend("~");
        cell.title += cell.title ? `; ${doubt}` : doubt;
      }
      return cell;
    });
    return html("tr", { class: row === this.chosen ? "chosen" : "" }, ...cells);
  }
}
