// The tracks, and what joins them: counters, flows and the holders of locks.
/* exported Timeline */

/**
 * @typedef {{track: Track, item: number}} HeldCall
 * @typedef {{track: Track, time: number}} Moment
 * @typedef {{data: WaitData, lock: string, waiter: Track, holder: Track | undefined}} ExplainedWait
 *
 * @typedef {object} Counter
 * @property {string} name
 * @property {Unit | undefined} unit
 * @property {number[]} times
 * @property {number[]} values
 * @property {number} least
 * @property {number} most
 */

/**
 * @template Key, Value
 * @param {Map<Key, Value[]>} lists
 * @param {Key} key
 * @param {Value} value
 */
function addToList(lists, key, value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/**
 * @param {string} name
 * @param {Unit | undefined} unit
 * @param {[number, number][]} points
 * @returns {Counter}
 */
function makeCounter(name, unit, points) {
  const values = points.sort((a, b) => a[0] - b[0]).map(([, value]) => value);
  const least = values.reduce((a, b) => Math.min(a, b), 0);
  const most = values.reduce((a, b) => Math.max(a, b), least);
  return { name, unit, times: points.map(([time]) => time), values, least, most };
}

class Timeline {
  /**
   * @param {TimelineData} data
   * @param {string[]} texts
   * @param {CallPaths} paths gains the paths that it lacks
   * @param {number} measureCount
   */
  constructor(data, texts, paths, measureCount) {
    const [ids, files, lines] = readRecords(data.sites, 3);
    this.data = data;
    this.texts = texts;
    this.paths = paths;
    this.amountCount = measureCount - CALLS - 1;
    this.pointPaths = paths.addAll(data.paths);
    /** @type {Site[]} */
    this.sites = Array.from(ids, (id, i) => ({ id, file: texts[files[i]], line: lines[i] }));
    /** @type {Track[]} */
    this.tracks = data.threads
      .sort((a, b) => a.process - b.process || a.begin - b.begin)
      .map((thread, index) => new Track(this, thread, index));
    this.counters = this.readCounters();
    this.flows = this.joinFlows();
    /** @type {ExplainedWait[]} */
    this.waits = data.locks.flatMap(({ name, longest }) =>
      longest.flatMap((wait) => {
        const [waiter, holder] = [wait.tid, wait.holder].map((tid) => this.trackOf(wait, tid));
        return waiter ? [{ data: wait, lock: name, waiter, holder }] : [];
      }),
    );
  }

  /**
   * @param {WaitData} wait
   * @param {number} tid
   */
  trackOf({ trace, pid, begin, end }, tid) {
    return this.tracks.find(
      ({ data, process }) =>
        data.tid === tid &&
        process.pid === pid &&
        process.trace === trace &&
        data.begin <= end &&
        data.end >= begin,
    );
  }

  readCounters() {
    const { processes } = this.data;
    /** @type {Map<string, [number, number][]>[]} */
    const named = processes.map(() => new Map());
    for (const { process, counters } of this.data.threads) {
      for (const { name, times, values } of counters) {
        addUp(readColumn(times)).forEach((t, i) => addToList(named[process], name, [t, values[i]]));
      }
    }
    return processes.flatMap(({ pid, heap }, index) => {
      const suffix = processes.length > 1 ? ` (${pid})` : "";
      const [times, sizes] = readRecords(heap, 2);
      /** @type {[number, number][]} */
      const points = Array.from(addUp(times), (time, i) => [time, sizes[i]]);
      return [
        ...(points.length ? [makeCounter(this.data.heapName + suffix, "bytes", points)] : []),
        ...[...named[index]].map(([name, all]) => makeCounter(name + suffix, undefined, all)),
      ];
    });
  }

  /**
   * An integer means one request in a whole trace, and a pointer in a process.
   * @param {Track} track
   * @param {string} id
   */
  flowKey({ data, process }, id) {
    return `${id.startsWith("0x") ? data.process : process.trace} ${id}`;
  }

  joinFlows() {
    /** @type {Map<string, Moment[]>} */
    const flows = new Map();
    for (const track of this.tracks) {
      const { times, texts } = track.flowSteps;
      times.forEach((time, i) => addToList(flows, this.flowKey(track, texts[i]), { track, time }));
    }
    for (const steps of flows.values()) steps.sort((a, b) => a.time - b.time);
    return flows;
  }

  /**
   * The flows that a call itself works on.
   * @param {HeldCall} call
   */
  flowsOf({ track, item }) {
    const { times, texts } = track.flowSteps;
    const ids = new Set(/** @type {string[]} */ ([]));
    for (let i = firstFrom(times, track.begins[item]); times[i] <= track.ends[item]; i++) {
      if (track.innermostCallAt(times[i]) === item) ids.add(texts[i]);
    }
    return [...ids].map((id) => ({ id, steps: this.flows.get(this.flowKey(track, id)) ?? [] }));
  }

  /**
   * The held calls that pass the test and overlap the narrowing, longest first.
   * @param {(id: number) => boolean} wantsFunction
   * @param {{range?: TimeRange, track?: Track}} narrowing
   */
  callsOf(wantsFunction, { range = ALL_TIME, track: only }) {
    const wanted = this.sites.map(({ id }) => wantsFunction(id));
    /** @type {HeldCall[]} */
    const calls = [];
    for (const track of only ? [only] : this.tracks) {
      for (let item = 0; item < track.count; item++) {
        if (track.isGap(item) || !wanted[track.details[item]] || !track.canBeSlow(item)) continue;
        if (track.ends[item] > range[0] && track.begins[item] < range[1])
          calls.push({ track, item });
      }
    }
    // Of equally long nested calls, the outer one comes first.
    return calls.reverse().sort((a, b) => b.track.totals[b.item] - a.track.totals[a.item]);
  }
}
