// What the user has narrowed the run to, and the sums that all views show for it.
/* exported RunPart */

/**
 * @typedef {object} Narrowing
 * @property {[number, number] | undefined} range
 * @property {Track | undefined} track
 * @property {number | undefined} focus
 * @property {Set<number>} hidden
 * @property {boolean} hidesSystem
 *
 * @typedef {object} FunctionRow
 * @property {FunctionData} about
 * @property {number[]} self by measure
 * @property {number} total time, with nested recursion counted once
 * @property {boolean} estimated its calls are
 *
 * @typedef {{about: FunctionData, calls: number, estimated: boolean, total: number}} Neighbour
 */

/**
 * Visits each node under `root`, and says whether no caller of it has one of its keys.
 * @template Key
 * @param {PathNode} root
 * @param {(node: PathNode) => Key[]} keysOf
 * @param {(node: PathNode, key: Key, isOutermost: boolean) => void} visit
 */
function visitByKey(root, keysOf, visit, open = new Set()) {
  for (const node of root.children.values()) {
    const keys = keysOf(node);
    const opened = keys.filter((key) => !open.has(key));
    for (const key of keys) visit(node, key, opened.includes(key));
    for (const key of opened) open.add(key);
    visitByKey(node, keysOf, visit, open);
    for (const key of opened) open.delete(key);
  }
}

class RunPart {
  /**
   * @param {Profile} profile
   * @param {Narrowing} narrowing
   */
  constructor(profile, narrowing) {
    const { range, track, focus, hidden, hidesSystem } = narrowing;
    const { data, timeline } = profile;
    const ofThread = data.paths.threads.find(({ key }) => key === track?.data.key);
    const needsTimeline = range || (track && !ofThread && timeline?.tracks.length !== 1);
    this.profile = profile;
    this.narrowing = narrowing;
    this.isWhole = !range && !track && focus === undefined && !hidden.size && !hidesSystem;
    /** @type {RangeSums | undefined} */
    this.estimate = undefined;
    let sums = profile.sums;
    if (timeline && needsTimeline) {
      this.estimate = sumRange(profile, track ? [track] : timeline.tracks, range);
      sums = this.estimate.sums;
    } else if (ofThread) {
      sums = profile.paths.readSums(ofThread.sums, data.measures.length);
    }
    this.root = buildTree(
      profile,
      sums,
      focus,
      (about) => hidden.has(about.id) || (hidesSystem && Boolean(about.system)),
    );
    this.total = this.isWhole ? data.total : this.root.total[TIME];
    this.rows = this.isWhole ? this.listRows() : this.sumRows();
  }

  /**
   * Whether the function's calls on one path are an estimate.
   * @param {FunctionData} about
   */
  estimatesPaths(about) {
    return Boolean(about.counted || this.estimate?.estimatedFunctions.has(about.id));
  }

  /** @returns {Map<number, FunctionRow>} */
  listRows() {
    const { functions, measures } = this.profile.data;
    const rows = functions.map((about) => {
      const others = measures.slice(CALLS + 1).map(({ name }) => about.own[name]);
      const self = [about.self, about.calls, ...others];
      return { about, self, total: about.total, estimated: Boolean(about.estimated) };
    });
    return new Map(rows.map((row) => [row.about.id, row]));
  }

  sumRows() {
    const { paths, sums } = this.profile;
    const dividesPaths = this.narrowing.focus !== undefined;
    /** @type {Map<number, number>} */
    const listedCalls = new Map();
    paths.functions.forEach((id, path) =>
      listedCalls.set(id, (listedCalls.get(id) ?? 0) + sums.self[CALLS][path]),
    );
    /** @type {Map<number, FunctionRow>} */
    const rows = new Map();
    visitByKey(
      this.root,
      (node) => [node.about],
      (node, about, isOutermost) => {
        const estimated = Boolean(
          about.estimated ||
          listedCalls.get(about.id) !== about.calls ||
          (dividesPaths && about.counted && about.id !== this.narrowing.focus) ||
          this.estimate?.estimatedFunctions.has(about.id),
        );
        const row = rows.get(about.id) ?? {
          about,
          self: node.self.map(() => 0),
          total: 0,
          estimated,
        };
        rows.set(about.id, row);
        node.self.forEach((amount, measure) => (row.self[measure] += amount));
        if (isOutermost) row.total += node.total[TIME];
      },
    );
    return rows;
  }

  /** Whether some paths are missing from the tree, so that sums by function may be too low. */
  get lacksPaths() {
    const { data, sums } = this.profile;
    return data.paths.merged || sums.rest[CALLS].some(Boolean);
  }

  groups() {
    /** @type {Map<string, {name: string, calls: number, estimated: boolean, self: number, total: number}>} */
    const groups = new Map();
    const namesOf = (/** @type {{about: FunctionData}} */ { about }) =>
      about.groups ? about.groups.split(",") : [];
    for (const row of this.rows.values()) {
      for (const name of namesOf(row)) {
        const group = groups.get(name) ?? { name, calls: 0, estimated: false, self: 0, total: 0 };
        groups.set(name, group);
        group.calls += row.self[CALLS];
        group.self += row.self[TIME];
        group.estimated ||= row.estimated;
      }
    }
    visitByKey(this.root, namesOf, (node, name, isOutermost) => {
      const group = groups.get(name);
      if (group && isOutermost) group.total += node.total[TIME];
    });
    return [...groups.values()].map((g) => ({ ...g, total: Math.max(g.total, g.self) }));
  }

  /**
   * @param {FunctionData} about
   * @returns {{callers: Neighbour[], callees: Neighbour[]}}
   */
  neighbours(about) {
    /** @type {Map<FunctionData, Neighbour>[]} */
    const [callers, callees] = [new Map(), new Map()];
    /** @type {(caller: FunctionData, callee: FunctionData, calls: number, ns: number) => void} */
    const add = (caller, callee, calls, ns) => {
      const estimated = Boolean(
        callee.callersEstimated ||
        (!this.isWhole && this.rows.get(callee.id)?.estimated) ||
        (callee.counted && (this.narrowing.hidesSystem || this.narrowing.hidden.size)),
      );
      for (const [own, other, list] of /** @type {const} */ ([
        [callee, caller, callers],
        [caller, callee, callees],
      ])) {
        if (own !== about) continue;
        const sum = list.get(other) ?? { about: other, calls: 0, estimated, total: 0 };
        list.set(other, { ...sum, calls: sum.calls + calls, total: sum.total + ns });
      }
    };
    if (this.isWhole) {
      const [from, to, calls, totals] = readRecords(this.profile.data.arcs, 4);
      const of = (/** @type {number} */ id) => this.profile.functionOf(id);
      from.forEach((id, i) => {
        if (id === about.id || to[i] === about.id) add(of(id), of(to[i]), calls[i], totals[i]);
      });
    } else {
      visitByKey(
        this.root,
        ({ about: own, parent }) =>
          parent?.parent && [own, parent.about].includes(about)
            ? [`${parent.about.id} ${own.id}`]
            : [],
        (node, _, isOutermost) =>
          node.parent &&
          add(node.parent.about, node.about, node.self[CALLS], isOutermost ? node.total[TIME] : 0),
      );
    }
    return { callers: [...callers.values()], callees: [...callees.values()] };
  }

  /** What a reader must know about the figures. */
  get caveat() {
    const { range, track } = this.narrowing;
    const exact = [
      ...(range ? [`--range ${range[0]}ns~${range[1]}ns`] : []),
      ...(track ? [`--tid ${track.data.tid}`] : []),
    ];
    const { estimate } = this;
    const cut = [
      estimate?.cutFunctions.size && "self time",
      estimate?.dividesAmounts && "other amounts",
    ];
    const doubt = estimate?.isEstimate
      ? "These figures are estimates from the held calls and from samples, and lack the functions that no sample found."
      : cut.some(Boolean) &&
        `Where an end of the range cuts a call, its ${cut.filter(Boolean).join(" and ")} can only be estimated.`;
    return [
      doubt && `${doubt} “ctrace html ${exact.join(" ")}” reads them from the trace.`,
      range &&
        !track &&
        this.profile.data.timeline?.threadsLeftOut &&
        "The threads that the timeline lacks are missing.",
      track?.data.idle && "The waiting of this idle thread is left out.",
      !this.isWhole &&
        !estimate &&
        this.lacksPaths &&
        "The page lacks the lightest or the deepest call paths, so a function's sums may be too low.",
    ]
      .filter(Boolean)
      .join(" ");
  }
}
