// A table that sorts by any column. Its rows are one stop for Tab, and the arrow keys go through them.
/* exported Table, callsColumn, functionColumn, doubtAbout, doubtAboutCalls */
/* exported drawKey, functionName, drawSwatch, note */

const ROWS_AT_A_TIME = 200;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => number | string | undefined} value what it sorts by
 * @property {Unit} [unit]
 * @property {number} [whole] draws a bar for the value's share of this
 * @property {(row: Row) => string | undefined} [uncertain] why the value is, if so
 * @property {(row: Row) => Node | string} [draw]
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} label
 * @property {string} [sort] a heading, after "+" for rising order; without it, rows stay in order
 * @property {(sort: string) => void} [onSort]
 * @property {(row: Row) => void} choose
 * @property {(row: Row, key: string) => boolean} [pressKey] returns whether it has taken the key
 * @property {(row: Row) => Attributes} [attributes]
 */

/** @param {{estimated?: boolean}} row */
function doubtAboutCalls({ estimated }) {
  return estimated ? "an estimate" : undefined;
}

/** @type {Column<{calls: number, estimated?: boolean}>} */
const callsColumn = { heading: "Calls", value: (row) => row.calls, uncertain: doubtAboutCalls };

/** @type {Column<{about: FunctionData}>} */
const functionColumn = {
  heading: "Function",
  value: (row) => row.about.name,
  draw: (row) => functionName(row.about),
};

/**
 * @param {RunPart} part
 * @param {number} measure
 * @param {FunctionData} [own] the function, if the amount is its own
 */
function doubtAbout({ estimate }, measure = TIME, own = undefined) {
  const isDivided =
    measure === TIME
      ? own && estimate?.cutFunctions.has(own.id)
      : measure > CALLS && estimate?.dividesAmounts;
  return estimate?.isEstimate || isDivided ? "an estimate" : undefined;
}

/** @param {(Node | string)[]} children */
function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/** @param {{colour: string, highlight?: boolean}} about */
function drawSwatch({ colour, highlight }) {
  const swatch = html("span", { class: highlight ? "swatch highlight" : "swatch" });
  swatch.style.background = colour;
  return swatch;
}

/** @param {{name: string, colour: string, highlight?: boolean, gone?: boolean}} entry of a legend */
function drawKey(entry) {
  return html("span", { class: entry.gone ? "key gone" : "key" }, drawSwatch(entry), entry.name);
}

/** @param {FunctionData} about */
function functionName(about) {
  const title = about.file ? `${about.file}:${about.line}` : "";
  const attributes = { class: about.highlight ? "name highlight" : "name", title };
  return html("span", attributes, drawSwatch(about), html("bdi", {}, about.name));
}

/** @template Row */
class Table {
  /**
   * @param {Column<Row>[]} columns the first has text
   * @param {Row[]} rows
   * @param {TableOptions<Row>} options
   */
  constructor(columns, rows, options) {
    this.columns = columns;
    this.options = options;
    this.rows = rows;
    this.sort = options.sort ?? "";
    this.shown = ROWS_AT_A_TIME;
    /** @type {Row | undefined} the one that Tab leads to */
    this.current = undefined;
    /** @type {(row: Row) => boolean} */
    this.isChosen = () => false;
    /** @type {Map<Row, HTMLElement>} */
    this.drawn = new Map();
    this.headings = columns.map(({ heading }, index) =>
      html(
        "th",
        { scope: "col" },
        this.sort ? button(() => this.sortBy(index), { class: "link" }, heading) : heading,
      ),
    );
    this.body = html("tbody");
    this.more = button(() => this.showMore(), { class: "more" });
    const head = html("thead", {}, html("tr", {}, ...this.headings));
    const role = options.pressKey ? "treegrid" : "grid";
    const table = html("table", { role, "aria-label": options.label }, head, this.body);
    this.element = html("div", { class: "scroller", tabindex: -1 }, table, this.more);
    this.draw();
  }

  /** @param {number} column */
  sortBy(column) {
    const { heading } = this.columns[column];
    const [first, second] = column ? [heading, `+${heading}`] : [`+${heading}`, heading];
    this.sort = this.sort === first ? second : first;
    this.current = undefined;
    this.draw();
    this.options.onSort?.(this.sort);
  }

  showMore() {
    this.shown += ROWS_AT_A_TIME;
    this.draw();
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.draw();
  }

  /** @param {(row: Row) => boolean} isChosen */
  mark(isChosen) {
    this.isChosen = isChosen;
    for (const [row, element] of this.drawn)
      element.setAttribute("aria-selected", `${isChosen(row)}`);
  }

  /**
   * Makes it the current row, and scrolls to it.
   * @param {Row | undefined} row
   * @param {boolean} takesFocus
   */
  goTo(row, takesFocus) {
    const index = row === undefined ? -1 : this.rows.indexOf(row);
    if (row === undefined || index < 0) return;
    if (index >= this.shown) {
      this.shown = index + ROWS_AT_A_TIME;
      this.draw();
    }
    if (this.current !== undefined) this.drawn.get(this.current)?.setAttribute("tabindex", "-1");
    const element = this.drawn.get((this.current = row));
    element?.setAttribute("tabindex", "0");
    if (takesFocus) element?.focus({ preventScroll: true });
    element?.firstElementChild?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Row} row
   */
  pressKey(event, row) {
    const index = this.rows.indexOf(row);
    /** @type {Record<string, number>} */
    const places = {
      ArrowUp: index - 1,
      ArrowDown: index + 1,
      PageUp: index - 10,
      PageDown: index + 10,
      Home: 0,
      End: this.drawn.size - 1,
    };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in places)
      this.goTo(this.rows[Math.max(0, Math.min(places[event.key], this.rows.length - 1))], true);
    else if (event.key === "Enter" || event.key === " ") this.options.choose(row);
    else if (!this.options.pressKey?.(row, event.key)) return;
    event.preventDefault();
  }

  sortRows() {
    const isRising = this.sort.startsWith("+");
    const column = this.columns.findIndex(({ heading }) => heading === this.sort.replace("+", ""));
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    if (column < 0) return;
    const { value } = this.columns[column];
    this.headings[column].setAttribute("aria-sort", isRising ? "ascending" : "descending");
    this.rows = [...this.rows].sort((left, right) => {
      const [a, b] = [value(left) ?? -1, value(right) ?? -1];
      const order = typeof a === "string" ? a.localeCompare(`${b}`) : a - Number(b);
      return isRising ? order : -order;
    });
  }

  draw() {
    const hadFocus = this.body.contains(document.activeElement);
    this.sortRows();
    const rows = this.rows.slice(0, this.shown);
    if (this.current === undefined || !rows.includes(this.current)) this.current = rows[0];
    this.drawn = new Map(rows.map((row) => [row, this.drawRow(row)]));
    this.body.replaceChildren();
    for (const element of this.drawn.values()) this.body.append(element);
    if (!rows.length) this.body.append(html("tr", {}, html("td", { class: "note" }, "None")));
    this.more.hidden = this.rows.length <= this.shown;
    this.more.textContent = `Show more of ${formatCount(this.rows.length)}`;
    this.mark(this.isChosen);
    if (hadFocus) this.drawn.get(this.current)?.focus({ preventScroll: true });
  }

  /** @param {Row} row */
  drawRow(row) {
    const cells = this.columns.map(({ value, unit = "count", whole, uncertain, draw }) => {
      const amount = value(row);
      const text = typeof amount === "number" ? formatAmount(amount, unit) : (amount ?? "");
      const cell = html("td", {}, draw?.(row) ?? text);
      if (whole && typeof amount === "number") {
        cell.className = "share";
        cell.title = formatPercent(amount, whole);
        cell.style.setProperty("--share", `${Math.max(0, Math.min(1, amount / whole))}`);
      }
      const doubt = uncertain?.(row);
      if (doubt) {
        cell.prepend("~");
        cell.title += cell.title ? `; ${doubt}` : doubt;
      }
      return cell;
    });
    const tabindex = row === this.current ? 0 : -1;
    const element = html("tr", { tabindex, ...this.options.attributes?.(row) }, ...cells);
    element.addEventListener("keydown", (event) => this.pressKey(event, row));
    element.addEventListener("click", () => {
      this.goTo(row, true);
      this.options.choose(row);
    });
    return element;
  }
}
