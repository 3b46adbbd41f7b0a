// The locks that threads waited for, and each one's longest waits.
/* exported LocksView */

/**
 * @template {WaitSum} Row
 * @param {number} whole
 * @returns {Column<Row>[]}
 */
function waitColumns(whole) {
  return [
    { heading: "Waited", value: (row) => row.wait_ns, unit: "ns", whole },
    { heading: "Waits", value: (row) => row.waits },
    { heading: "Longest", value: (row) => row.max_wait_ns, unit: "ns" },
  ];
}

class LocksView {
  /**
   * @param {Page} page
   * @param {Timeline} timeline
   */
  constructor(page, timeline) {
    const { locks, locksLeftOut, idleLocks } = timeline.data;
    this.page = page;
    this.timeline = timeline;
    this.changes = new Changes();
    this.whole = locks.reduce((sum, lock) => sum + lock.wait_ns, 0);
    /** @type {Column<LockData>[]} */
    const columns = [
      { heading: "Lock", value: (row) => row.name },
      ...waitColumns(this.whole),
      { heading: "Kind", value: (row) => row.kind },
    ];
    const choose = (/** @type {LockData} */ row) =>
      page.address.set({ lock: `${locks.indexOf(row)}` });
    this.table = new Table(columns, locks, { label: "Locks", sort: "Waited", choose });
    this.detail = html("div");
    const sentences = [
      locks.length
        ? "Locks, by the time that threads waited for them in the whole run."
        : "No busy thread was seen to wait for a lock.",
      page.profile.data.sampled && "Only the waits in kept calls are known.",
      idleLocks && "What idle threads wait for is left out; --idle shows it.",
      locksLeftOut && `“ctrace locks --top” lists ${formatCount(locksLeftOut)} more.`,
    ];
    const parts = [
      note(sentences.filter(Boolean).join(" ")),
      ...(locks.length ? [this.table.element, this.detail] : []),
    ];
    this.element = html(
      "div",
      {},
      html("div", { class: "scroller locks", tabindex: -1 }, ...parts),
    );
  }

  /** @param {ExplainedWait} wait */
  drawWait({ data, waiter, holder }) {
    const { page } = this;
    const show = (/** @type {Track} */ track, /** @type {number} */ time) =>
      page.revealMoment({ track, time }, [data.begin, data.end]);
    const duration = `${data.unfinished ? "at least " : ""}${formatDuration(data.total)}`;
    const inHolder = data.released - data.held / 2;
    return html(
      "li",
      {},
      button(
        () => show(waiter, (data.begin + data.end) / 2),
        { class: "link" },
        html("b", {}, duration),
        ` at ${momentOf(data.begin)}`,
      ),
      ` in thread ${waiter.label}: `,
      html("bdi", {}, data.function),
      " ",
      html("span", { class: "caption" }, data.caption),
      note(
        html("span", { class: "caption" }, data.explanation),
        " ",
        ...(holder && data.released
          ? [button(() => show(holder, inHolder), { class: "link" }, `Show thread ${data.holder}`)]
          : []),
      ),
    );
  }

  /** @param {LockData} lock */
  drawLock(lock) {
    const { page } = this;
    const { range = ALL_TIME, track } = page.part.narrowing;
    const waits = this.timeline.waits.filter(
      ({ data, waiter }) =>
        lock.longest.includes(data) &&
        data.end > range[0] &&
        data.begin < range[1] &&
        (!track || track === waiter),
    );
    /** @type {Column<WaitingSite>[]} */
    const columns = [
      {
        heading: "Statement",
        value: (row) => `${row.function}${row.file ? ` at ${row.file}:${row.line}` : ""}`,
      },
      ...waitColumns(lock.wait_ns),
    ];
    const choose = (/** @type {WaitingSite} */ row) => page.showLine(row.file, row.line);
    const outside = lock.longest.length - waits.length;
    return [
      html("h3", {}, "Longest waits for ", html("bdi", {}, lock.name)),
      html("ol", { class: "calls" }, ...waits.map((wait) => this.drawWait(wait))),
      ...(outside
        ? [
            note(
              `Of its ${lock.longest.length} longest waits, ${outside} lie outside the selection.`,
            ),
          ]
        : []),
      html("h3", {}, "Where threads wait for it"),
      new Table(columns, lock.sites, { label: "Statements", sort: "Waited", choose }).element,
    ];
  }

  update() {
    const { locks } = this.timeline.data;
    const lock = locks[Number(this.page.address.get("lock"))] ?? locks[0];
    if (!lock || !this.changes.has("lock", lock, this.page.part)) return;
    this.table.mark((row) => row === lock);
    this.detail.replaceChildren(...this.drawLock(lock));
  }
}
