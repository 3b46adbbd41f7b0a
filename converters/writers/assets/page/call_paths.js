// Call paths by number, and the tree that the views draw from their sums.
/* exported CallPaths, buildTree */

/**
 * @typedef {object} PathSums by measure, and then by path
 * @property {Float64Array[]} self
 * @property {Float64Array[]} rest in callees that have no path
 */

const FUNCTION_IDS = 2 ** 24;

/** Path 0 is the root, and each other path comes after its parent. */
class CallPaths {
  /**
   * @param {PathData} data
   * @param {string[]} texts
   */
  constructor(data, texts) {
    const [captioned, durations, captions] = readRecords(data.captions, 3);
    this.parents = [0];
    this.functions = [-1];
    this.depths = [0];
    /** @type {Map<number, number>} */
    this.numbers = new Map();
    /** @type {[number, number, string][]} path, duration and text */
    this.captions = Array.from(addUp(captioned), (path, i) => [
      path,
      durations[i],
      texts[captions[i]],
    ]);
    this.addAll(data.links);
  }

  get count() {
    return this.parents.length;
  }

  /**
   * Finds or adds a path.
   * @param {number} parent
   * @param {number} id
   */
  child(parent, id) {
    const key = parent * FUNCTION_IDS + id;
    let path = this.numbers.get(key);
    if (path === undefined) {
      this.numbers.set(key, (path = this.count));
      this.parents.push(parent);
      this.functions.push(id);
      this.depths.push(this.depths[parent] + 1);
    }
    return path;
  }

  /**
   * Returns the number here of each path in `links`.
   * @param {Packed} links
   */
  addAll(links) {
    const [distances, ids] = readRecords(links, 2);
    const numbers = [0];
    ids.forEach((id, i) => numbers.push(this.child(numbers[i + 1 - distances[i]], id)));
    return numbers;
  }

  /**
   * @param {number} path
   * @param {number} steps
   */
  ancestor(path, steps) {
    while (steps--) path = this.parents[path];
    return path;
  }

  /**
   * @param {number} measureCount
   * @returns {PathSums}
   */
  newSums(measureCount) {
    const zeros = () => Array.from({ length: measureCount }, () => new Float64Array(this.count));
    return { self: zeros(), rest: zeros() };
  }

  /**
   * @param {Packed} packed
   * @param {number} measureCount
   */
  readSums(packed, measureCount) {
    const sums = this.newSums(measureCount);
    const [steps, ...fields] = readRecords(packed, 1 + 2 * measureCount);
    addUp(steps).forEach((path, i) => {
      for (let measure = 0; measure < measureCount; measure++) {
        sums.self[measure][path] = fields[2 * measure][i];
        sums.rest[measure][path] = fields[2 * measure + 1][i];
      }
    });
    return sums;
  }
}

/**
 * @typedef {object} PathNode
 * @property {FunctionData} about
 * @property {PathNode | undefined} parent
 * @property {Map<number, PathNode>} children by function
 * @property {number[]} self by measure
 * @property {number[]} rest
 * @property {number[]} total
 * @property {[number, string][]} captions
 */

/**
 * @param {FunctionData} about
 * @param {PathNode | undefined} parent
 * @param {number[]} zeros
 * @returns {PathNode}
 */
function newPathNode(about, parent, zeros) {
  const [self, rest, total] = [zeros.slice(), zeros.slice(), zeros.slice()];
  const node = { about, parent, children: new Map(), self, rest, total, captions: [] };
  parent?.children.set(about.id, node);
  return node;
}

/** @param {PathNode} node */
function addTotals(node) {
  const { self, rest, total } = node;
  for (let m = 0; m < total.length; m++) total[m] = self[m] + rest[m];
  for (const child of node.children.values()) {
    addTotals(child);
    if (child.total.every((amount) => !amount) && !child.children.size) {
      node.children.delete(child.about.id);
    }
    for (let m = 0; m < total.length; m++) total[m] += child.total[m];
  }
}

/**
 * A hidden function is charged to its caller, and its callees stay. A root cannot be hidden.
 * @param {Profile} profile
 * @param {PathSums} sums
 * @param {number | undefined} focus the function whose calls become the roots
 * @param {(about: FunctionData) => boolean} isHidden
 */
function buildTree(profile, sums, focus, isHidden) {
  const { parents, functions, count, captions } = profile.paths;
  const zeros = sums.self.map(() => 0);
  const root = newPathNode(profile.functionOf(-1), undefined, zeros);
  /** @type {(PathNode | undefined)[]} */
  const nodes = [];

  for (let path = 0; path < count; path++) {
    const about = profile.functionOf(functions[path]);
    const begins = focus === undefined ? !path : about.id === focus;
    const parent = nodes[parents[path]] ?? (begins ? root : undefined);
    nodes.push(undefined);
    if (!parent) continue;
    const joins = !path || (parent !== root && isHidden(about));
    const node = joins
      ? parent
      : (parent.children.get(about.id) ?? newPathNode(about, parent, zeros));
    nodes[path] = node;
    for (let m = 0; m < zeros.length; m++) {
      if (m !== CALLS || !joins) node.self[m] += sums.self[m][path];
      node.rest[m] += sums.rest[m][path];
    }
  }
  // The captions are of the whole run's longest calls, which a selection need not have.
  for (const [path, ns, text] of sums === profile.sums ? captions : []) {
    if (nodes[path]?.about.id === functions[path]) nodes[path].captions.push([ns, text]);
  }
  addTotals(root);
  return root;
}
