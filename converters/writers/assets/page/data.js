// The data that converters/writers/html/ puts in the page. Times are in nanoseconds.
/* exported TIME, CALLS, CALL_FLAGS, Profile */

/**
 * @typedef {string} Packed a column: see column.js. A field with + is a step from the last record.
 *
 * @typedef {{name: string, unit: Unit, label: string}} Measure
 *
 * @typedef {object} FunctionData
 * @property {number} id
 * @property {string} name
 * @property {string} [wholeName] if `name` is shortened
 * @property {string[]} shorter
 * @property {string} file
 * @property {number} line
 * @property {string} groups
 * @property {string} colour
 * @property {boolean} [highlight]
 * @property {boolean} [system]
 * @property {boolean} [awaitsInput] as poll() does
 * @property {string} [uncertain] why its self time is
 * @property {number} calls
 * @property {boolean} [estimated] its calls are
 * @property {boolean} [callersEstimated] their division among its callers is
 * @property {boolean} [counted] some of its calls were only counted
 * @property {number} [timedCalls] if so
 * @property {number} self
 * @property {number} total
 * @property {Record<string, number>} own by measure, for those other than time and calls
 * @property {number} [min]
 * @property {number} [median]
 * @property {number} [p99]
 * @property {number} [max]
 * @property {number} [firstBar]
 * @property {number[]} [bars] calls, from that bar on
 *
 * @typedef {object} PathData path 0 is the root
 * @property {number} deeperCalls the id of that frame
 * @property {boolean} merged some paths were merged into others while reading
 * @property {Packed} links from path 1 on: how far back its parent is, and its function
 * @property {Packed} sums path+, and each measure's self and rest
 * @property {Packed} captions path+, duration and text
 * @property {{key: string, sums: Packed}[]} threads
 *
 * @typedef {object} ItemData held calls and gaps, each after its callees
 * @property {Packed} kinds a call's depth, or -1 less a gap's
 * @property {Packed} ends +
 * @property {Packed} durations
 * @property {Packed} costs what the probes took of the duration
 * @property {Packed} sites of each call
 * @property {Packed} flags of each call: has amounts, lacks its caption, and CALL_FLAGS
 * @property {Packed} amounts whether it waited, and each further measure's own and callees' amount
 * @property {Packed} captioned items+
 * @property {Packed} captions their texts
 * @property {Packed} gapCalls of each gap
 * @property {Packed} gapRests of each gap: its caller's time between the calls
 *
 * @typedef {object} ThreadData
 * @property {string} key
 * @property {string} name
 * @property {number} tid
 * @property {number} process
 * @property {number} begin
 * @property {number} end
 * @property {boolean} idle
 * @property {ItemData} items
 * @property {Packed} waits item+, the lock's text, and the owner's tid
 * @property {Packed} gapPoints time+, path and weight
 * @property {Packed} samples time+, path, and how many of its innermost calls were only counted
 * @property {Packed} states begin+, duration, and the time running, blocked and preempted
 * @property {Packed} marks time+ and text
 * @property {Packed} pauses of the recorder: time+ and duration
 * @property {Packed} flowSteps time+ and the id's text
 * @property {{name: string, values: number[], times: Packed}[]} counters
 *
 * @typedef {{waits: number, wait_ns: number, max_wait_ns: number}} WaitSum
 *
 * @typedef {object} WaitData
 * @property {number} trace
 * @property {number} pid
 * @property {number} tid
 * @property {number} begin
 * @property {number} end
 * @property {number} total
 * @property {boolean} unfinished
 * @property {string} function
 * @property {string} caption
 * @property {number} holder a tid, or 0
 * @property {number} released a time, or 0
 * @property {number} held
 * @property {string} explanation
 *
 * @typedef {WaitSum & {function: string, file: string, line: number}} WaitingSite
 * @typedef {WaitSum & {name: string, kind: string, sites: WaitingSite[], longest: WaitData[]}} LockData
 *
 * @typedef {object} TimelineData
 * @property {number} least all calls that last so long are held
 * @property {number} sampleStride
 * @property {number} deepest if not 0, deeper calls are left out
 * @property {boolean} lacksEvents
 * @property {[number, number][]} stretches
 * @property {{program: string, pid: number, trace: number, heap: Packed}[]} processes
 * @property {ThreadData[]} threads
 * @property {number} threadsLeftOut
 * @property {string} heapName
 * @property {Packed} paths of points and samples, as in PathData.links
 * @property {Packed} sites function, the file's text, and line
 * @property {LockData[]} locks
 * @property {number} locksLeftOut
 * @property {number} idleLocks
 *
 * @typedef {object} SourceData
 * @property {string} file
 * @property {string} [problem] why it has no text
 * @property {boolean} current it is as it was compiled
 * @property {Packed} extents function, and its last line
 * @property {(number | string)[]} lines a number is that of the next line
 *
 * @typedef {object} ChangeData
 * @property {string} name
 * @property {string} file
 * @property {number} line
 * @property {boolean} real it is more than noise
 * @property {number} old
 * @property {number} new
 * @property {string} relative
 * @property {string} interval
 * @property {number} oldCalls
 * @property {number} newCalls
 * @property {boolean} estimated
 * @property {string} [uncertain]
 *
 * @typedef {object} ComparisonData
 * @property {string} title
 * @property {string} headline
 * @property {string} method
 * @property {boolean} complete
 * @property {ChangeData[]} changes
 * @property {FlameData} flame
 *
 * @typedef {object} PageData
 * @property {boolean} sampled it is a summary
 * @property {number} countedCalls
 * @property {string} [keptBy] the options that kept single calls beside the summary
 * @property {[number, number]} [range]
 * @property {Measure[]} measures
 * @property {boolean} complete
 * @property {string} [filterNote]
 * @property {string[]} notes on idle threads, and on what dominates
 * @property {string[]} [warnings]
 * @property {[string, string][]} facts
 * @property {number} total
 * @property {number[]} barStarts the least duration in each bar of a histogram
 * @property {FunctionData[]} functions
 * @property {Packed} arcs caller, callee, calls and total
 * @property {FlameFunction[]} legend
 * @property {PathData} paths
 * @property {string[]} texts a "text" in a column is an index here
 * @property {SourceData[]} [sources]
 * @property {Packed} [callSites] caller, the file's text, line, callee, calls and time
 * @property {TimelineData} [timeline]
 * @property {ComparisonData} [comparison]
 */

// The first two measures.
const TIME = 0;
const CALLS = 1;

const CALL_FLAGS = /** @type {const} */ ([
  "counted",
  "resumed",
  "inferred end",
  "suspended",
  "unfinished",
  "tail loop",
  "inherited",
  "end not kept",
  "thinned",
  "ordinary",
]);

/** The data, made ready for use. */
class Profile {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.byId = new Map(data.functions.map((about) => [about.id, about]));
    this.paths = new CallPaths(data.paths, data.texts);
    this.timeline =
      data.timeline && new Timeline(data.timeline, data.texts, this.paths, data.measures.length);
    this.sums = this.paths.readSums(data.paths.sums, data.measures.length);
    this.knowsStates = data.measures.some(({ name }) => name === STATE_NAMES[0]);
    this.sources = data.sources && new Sources(this, data.sources);
  }

  /**
   * @param {number} id
   * @returns {FunctionData}
   */
  functionOf(id) {
    const about = this.byId.get(id);
    if (about) return about;
    // A trace that still grows can gain functions between two readings.
    const name = id < 0 ? "all" : id === this.data.paths.deeperCalls ? "[deeper calls]" : "[new]";
    const sums = { calls: 0, self: 0, total: 0, own: {} };
    const made = {
      id,
      name,
      shorter: [],
      file: "",
      line: 0,
      groups: "",
      colour: "#d0ccc4",
      ...sums,
    };
    this.byId.set(id, made);
    return made;
  }

  /** @param {string} query */
  search(query) {
    return new Search(query, this.data.functions, this.data.texts);
  }
}
