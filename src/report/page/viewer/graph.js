// One profile's functions, calls and boxes, unpacked from the page's data.
"use strict";

const TYPE_HUES = [215, 150, 35, 275, 5, 185, 85, 325];
const [FOLDED, REST] = [1, 2]; // what a box's flag may say

class Graph {
  /** @param {RawGraph} raw @param {number} position among the page's graphs */
  constructor(raw, position) {
    this.raw = raw;
    this.index = position;
    this.isPickle = raw.method === "stored";
    this.noun = this.isPickle ? "type" : "function";
    this.colors = new Map(Object.entries(raw.colors));
    /** @type {Fn[]} */
    this.functions = raw.functions.map((row, index) => ({
      index,
      name: raw.texts[row[0]],
      place: raw.texts[row[1]],
      fullName: raw.texts[row[2]],
      file: raw.texts[row[3]],
      kind: raw.texts[row[4]],
      category: raw.texts[row[5]],
      line: row[6],
      scaled: row[7] === 1,
      self: row[8],
      total: row[9],
      calls: row[10],
      outerCalls: row[11],
      change: row[12],
      yours: row[13] === 1,
    }));
    if (this.isPickle) this.functions.forEach(splitOffModule);
    this.searchTextOf = remembered(searchText);
    /** @type {(folded: boolean) => Box[]} */
    this.boxes = remembered((folded) =>
      folded || raw.unfolded
        ? this.unpack((folded ? raw.boxes : raw.unfolded) ?? [])
        : this.boxes(true),
    );
    this.callsBy = remembered((/** @type {0 | 1} */ end) => this.groupCalls(end));
    this.beneath = remembered((/** @type {Fn} */ fn) => this.reach(fn, "callees"));
    this.above = remembered((/** @type {Fn} */ fn) => this.reach(fn, "callers"));
  }

  /** @param {Maybe} weight */
  amount(weight) {
    return amount(weight, this.raw.unit);
  }

  /** @param {number} weight @param {string} mark how sure it is */
  percent(weight, mark) {
    const share = this.raw.total && Math.min(weight / this.raw.total, 1);
    return mark + (mark.startsWith(AT_LEAST) ? atLeast(share) : percent(share));
  }

  /** The weight of a value in the report, which has time in seconds. @param {number} value */
  weight(value) {
    return this.raw.unit === "seconds" ? value * 1e9 : value;
  }

  /** Its category's colour; a pickle's types each have their own. @param {Fn} fn */
  color(fn) {
    if (this.isPickle) return `hsl(${TYPE_HUES[fn.index % TYPE_HUES.length]} 62% 62%)`;
    return this.colors.get(fn.category);
  }

  /** How sure a function's number is. @param {Fn} fn @param {boolean} inclusive */
  mark(fn, inclusive) {
    if (fn.scaled) return ABOUT;
    return MARKS[inclusive ? this.raw.total_certainty : this.raw.own_certainty];
  }

  /** Its total share as the table has it, or else its own. @param {Fn} fn */
  figure(fn) {
    const weight = fn.total ?? fn.self;
    if (weight === null) return UNKNOWN;
    return this.percent(weight, this.mark(fn, fn.total !== null));
  }

  /** The function that a row of the report speaks of. @param {Identity} row */
  find(row) {
    const file = row.file ?? row.module ?? "";
    const same = this.functions.filter((fn) => fn.fullName === row.name && fn.file === file);
    // A finding has the line of a call, which lies below that of the definition.
    const above = same.filter((fn) => fn.line <= (row.line ?? 0)).sort((a, b) => a.line - b.line);
    return above.at(-1) ?? same.at(0);
  }

  /** @param {Fn} fn @param {"callers" | "callees"} which @returns {Call[]} heaviest first */
  calls(fn, which) {
    return this.callsBy(which === "callers" ? 1 : 0)[fn.index];
  }

  /** @param {0 | 1} end of an edge: its caller or its callee @returns {Call[][]} by function */
  groupCalls(end) {
    /** @type {Call[][]} */
    const calls = this.functions.map(() => []);
    for (const edge of this.raw.edges) {
      calls[edge[end]].push({
        fn: this.functions[edge[end ? 0 : 1]],
        total: edge[2],
        calls: edge[3],
      });
    }
    return calls;
  }

  /** Direct or not, and the function itself. @param {Fn} fn @param {"callers" | "callees"} which */
  reach(fn, which) {
    const reached = new Set([fn]);
    for (const each of reached) for (const call of this.calls(each, which)) reached.add(call.fn);
    return reached;
  }

  /** @param {RawBox[]} rows @returns {Box[]} parents before their children */
  unpack(rows) {
    const { estimated, evidence } = this.raw;
    /** @type {Box[]} */
    const boxes = [];
    for (const [above, index, total, self, flag, text] of rows) {
      const parent = boxes[above] ?? null;
      const fn = this.functions[index] ?? null;
      const step = (fn && text?.trimStart()) ?? "";
      const label = fn ? phrase(": ", step !== fn.fullName && step, fn.name) : (text ?? "all");
      const left = parent?.children.at(-1);
      const mark = !fn ? "" : evidence === "flat" ? AT_LEAST : this.mark(fn, true);
      const box = newBox(parent, fn, label, total);
      // In a store, the outermost step is a pattern of keys, which stands for "$".
      if (this.isPickle && parent) box.path = parent.parent ? parent.path + step : "$";
      box.start = left ? left.start + left.total : (parent?.start ?? 0);
      box.self = self;
      box.mark = parent && estimated ? ABOUT : mark;
      box.folded = flag === FOLDED || Boolean(estimated && fn && isRecursive(fn));
      box.isRest = flag === REST;
      parent?.children.push(box);
      boxes.push(box);
    }
    return boxes;
  }
}

/** @template Key, Value @param {(key: Key) => Value} work @returns {(key: Key) => Value} */
function remembered(work) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, work(key))).get(key);
}

/**
 * A box beneath its parent, or above it when `way` is -1.
 * @param {Box | null} parent @param {Fn | null} fn @param {string} label @param {number} total
 * @returns {Box}
 */
function newBox(parent, fn, label, total, way = 1) {
  return {
    parent,
    children: [],
    fn,
    label,
    path: "",
    category: fn?.category || (parent && way > 0 ? parent.category : ""),
    depth: parent ? parent.depth + way : 0,
    start: 0,
    total,
    self: null,
    mark: parent?.mark ?? "",
    folded: false,
    isRest: false,
  };
}

/** Names a box in the address. @param {Box} box @param {string} [above] its parent's name
 * @returns {string} */
function boxName(box, above) {
  if (above === undefined) return lineage(box).reduce((name, each) => boxName(each, name), "");
  return fingerprint(`${above} ${box.label} ${box.fn?.place}`);
}

/** @param {Box[]} boxes a whole graph @param {string} name */
function boxNamed(boxes, name) {
  /** @type {Map<Box | null, string>} */
  const names = new Map();
  return boxes.find(
    (box) => names.set(box, boxName(box, names.get(box.parent) ?? "")).get(box) === name,
  );
}

/** Those that fit and have none above them that does. @param {Box[]} boxes a whole graph */
function outermost(boxes, /** @type {(box: Box) => boolean} */ fits) {
  const found = [];
  for (const pending = boxes.slice(0, 1); pending.length;) {
    const [box] = pending.splice(-1);
    if (fits(box)) found.push(box);
    else for (const child of box.children) pending.push(child);
  }
  return found;
}

/** A type's long module would hide its name in a narrow cell. @param {Fn} fn */
function splitOffModule(fn) {
  const parts = /^([\w.]+)\.(\w+)$/.exec(fn.name);
  if (parts) [, fn.place, fn.name] = parts;
}

/** @param {Fn} fn */
function isRecursive(fn) {
  return fn.outerCalls !== null && fn.calls !== null && fn.outerCalls < fn.calls;
}

/** From the root down to the box itself. @param {Box} box */
function lineage(box) {
  const boxes = [box];
  for (let above = box.parent; above; above = above.parent) boxes.push(above);
  return boxes.reverse();
}

/** @param {RawGraph} raw */
function graphName(raw) {
  if (raw.joined) return "Python and native";
  if (raw.method === "stored") return "Pickle";
  return `${raw.method[0].toUpperCase()}${raw.method.slice(1)} ${raw.event ?? raw.unit}`;
}
