// One profile's functions, calls and boxes, unpacked from the page's data.
"use strict";

const TYPE_HUES = [215, 150, 35, 275, 5, 185, 85, 325];

class Graph {
  /** @param {RawGraph} raw */
  constructor(raw) {
    this.raw = raw;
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
    }));
    if (this.isPickle) this.functions.forEach(splitOffModule);
  }

  /** @param {Maybe} weight */
  amount(weight) {
    return amount(weight, this.raw.unit);
  }

  /** @param {number} weight @param {string} mark how sure it is */
  percent(weight, mark) {
    const share = this.raw.total && Math.min(weight / this.raw.total, 1);
    return mark + (mark === AT_LEAST ? atLeast(share) : percent(share));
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
    return inclusive && fn.total !== null && this.raw.evidence === "flat" ? AT_LEAST : "";
  }

  /** The function that a row of the report speaks of. @param {Identity} row */
  find(row) {
    const file = row.file ?? row.module ?? "";
    const same = this.functions.filter((fn) => fn.fullName === row.name && fn.file === file);
    return same.find((fn) => fn.line === row.line) ?? same.at(0);
  }

  /** @param {Fn} fn @param {"callers" | "callees"} which @returns {Call[]} heaviest first */
  calls(fn, which) {
    const [near, far] = /** @type {[0 | 1, 0 | 1]} */ (which === "callers" ? [1, 0] : [0, 1]);
    return this.raw.edges
      .filter((edge) => edge[near] === fn.index)
      .map((edge) => ({ fn: this.functions[edge[far]], total: edge[2], calls: edge[3] }));
  }

  /** @param {boolean} folded @returns {Box[]} parents before their children */
  boxes(folded) {
    /** @type {Box[]} */
    const boxes = [];
    for (const row of (!folded && this.raw.unfolded) || this.raw.boxes || []) {
      const parent = boxes[row[0]] ?? null;
      const fn = this.functions[row[1]] ?? null;
      const step = (fn && row[5]) ?? "";
      const left = parent?.children.at(-1);
      const box = {
        parent,
        children: [],
        fn,
        label: fn ? `${step}${step && ": "}${fn.name}` : (row[5] ?? "all"),
        step,
        category: fn?.category || (parent?.category ?? ""),
        depth: parent ? parent.depth + 1 : 0,
        start: left ? left.start + left.total : (parent?.start ?? 0),
        total: row[2],
        self: row[3],
        folded: row[4] === 1 || Boolean(this.raw.estimated && fn && isRecursive(fn)),
      };
      parent?.children.push(box);
      boxes.push(box);
    }
    return boxes;
  }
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

/** Where a box of a pickle lies, as in "$[*].tags". @param {Box} box */
function picklePath(box) {
  const path = lineage(box)
    .map((each) => each.step)
    .join("");
  return path.startsWith("$") ? path : `$${path}`;
}

/** @param {RawGraph} raw */
function graphName(raw) {
  if (raw.joined) return "Python and native";
  if (raw.method === "stored") return "Pickle";
  return `${raw.method[0].toUpperCase()}${raw.method.slice(1)} ${raw.event ?? raw.unit}`;
}

/** @param {Fn} fn @param {string} query in lower case */
function fits(fn, query) {
  return `${fn.name}\n${fn.fullName}\n${fn.place}\n${fn.category}`.toLowerCase().includes(query);
}
