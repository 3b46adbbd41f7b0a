// Runs a page's own scripts without a browser, and prints what they make of its data, as JSON.
//
//     node page_model.js PAGE [{"range": [BEGIN, END], "tid": TID}]...
import { readFileSync } from "node:fs";

const [path, ...narrowings] = process.argv.slice(2);
const [, data, scripts] =
  /type="application\/json">(.*?)<\/script>\s*<script>(.*)<\/script>/s.exec(
    readFileSync(path, "utf8"),
  ) ?? [];
const load = new Function("addEventListener", `${scripts}; return { Profile, RunPart, marksOf };`);
const { Profile, RunPart, marksOf } = load(() => {});
const profile = new Profile(JSON.parse(data));
/** @type {any[]} */
const tracks = profile.timeline?.tracks ?? [];

/** @param {any} track */
function describeTrack(track) {
  const items = Array.from({ length: track.count }, (_, item) => ({
    depth: track.depthOf(item),
    begin: track.begins[item],
    end: track.ends[item],
    total: track.totals[item],
    ...(track.isGap(item)
      ? { calls: track.details[item] }
      : {
          name: profile.functionOf(track.siteOf(item).id).name,
          caption: track.captions.get(item),
          marks: marksOf({ track, item }),
          canBeSlow: track.canBeSlow(item),
        }),
  }));
  return {
    tid: track.data.tid,
    calls: items.filter((item) => "name" in item),
    gaps: items.filter((item) => "calls" in item),
    marks: track.marks.texts,
    states: track.states.spent.map((/** @type {number[]} */ all) => all.reduce((a, b) => a + b, 0)),
  };
}

/** @param {{range?: number[], tid?: number}} narrowing */
function describePart({ range, tid }) {
  const track = tracks.find((each) => each.data.tid === tid);
  const part = new RunPart(profile, { range, track, hidden: new Set(), hidesSystem: false });
  const rows = [...part.rows.values()].map(({ about, self, total, estimated }) => {
    const amounts = profile.data.measures.map(
      (/** @type {any} */ { name }, /** @type {number} */ i) => [name, self[i]],
    );
    return [about.name, { ...Object.fromEntries(amounts), total, estimated }];
  });
  return { rows: Object.fromEntries(rows), caveat: part.caveat };
}

const sources = [...(profile.sources?.extents ?? [])].map(([id, { end }]) => {
  const { name, line } = profile.functionOf(id);
  return [name, [line, end]];
});
process.stdout.write(
  JSON.stringify({
    data: profile.data,
    tracks: tracks.map(describeTrack),
    counters: profile.timeline?.counters,
    flows: [...(profile.timeline?.flows.values() ?? [])].map((steps) => steps.length),
    callSites: profile.sources?.sites.map((/** @type {any} */ site) => [
      site.caller.name,
      site.line,
      site.about.name,
      site.calls,
      site.total,
    ]),
    extents: Object.fromEntries(sources),
    parts: narrowings.map((each) => describePart(JSON.parse(each))),
  }),
);
