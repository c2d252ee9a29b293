// One function with all its boxes merged: its callers above it, and its callees below.
"use strict";

const ESTIMATED_ROWS = 24;
const COVERED = 0.99; // of a function's total, for the page's boxes to stand for all of it

/** Widest first, from the left. @param {Box[]} first @param {number} start */
function arrange(first, start = 0) {
  for (const pending = [{ row: first, left: start }]; pending.length;) {
    const [{ row, left }] = pending.splice(-1);
    let edge = left;
    for (const box of row.sort((a, b) => b.total - a.total)) {
      pending.push({ row: box.children, left: (box.start = edge) });
      edge += box.total;
    }
  }
}

/** @typedef {{box: Box, weight: number}} Source a box, and how much of it counts */

/** The boxes next to these, one group for each function. @param {Source[]} sources */
function groupNeighbours(sources, /** @type {1 | -1} */ way) {
  /** @type {Map<Fn | string, Source[]>} */
  const groups = new Map();
  for (const { box, weight } of sources) {
    for (const next of way > 0 ? box.children : box.parent?.parent ? [box.parent] : []) {
      const key = next.fn ?? (next.isRest ? "other" : next.label);
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push({ box: next, weight: way > 0 ? next.total : weight });
    }
  }
  return groups;
}

/**
 * From recorded stacks.
 * @param {Box} centre @param {Box[]} boxes @param {1 | -1} way @returns {Box[]} the first row
 */
function mergeBoxes(centre, boxes, way) {
  const pending = new Map([[centre, boxes.map((box) => ({ box, weight: box.total }))]]);
  for (const [parent, sources] of pending) {
    for (const [key, group] of groupNeighbours(sources, way)) {
      const total = sum(group.map(({ weight }) => weight));
      if (total < centre.total * NARROWEST_BOX) continue;
      const label = typeof key === "string" ? key : key.name;
      const merged = newBox(parent, group[0].box.fn, label, total, way);
      merged.self = way > 0 ? sum(group.map(({ box }) => box.self ?? 0)) : null;
      merged.folded = group.some(({ box }) => box.folded);
      parent.children.push(merged);
      pending.set(merged, group);
    }
  }
  return centre.children.splice(0);
}

/**
 * The calls into or out of a box's function, each with its part of the function's total.
 * Calls within a recursion overlap the others, so they get only what those leave.
 * @param {Graph} graph @param {Box} box @param {Fn} fn @param {1 | -1} way
 */
function divide(graph, box, fn, way) {
  const path = new Set(lineage(box).map((each) => each.fn));
  const all = graph.calls(fn, way > 0 ? "callees" : "callers");
  const calls = all.filter((call) => call.total && !path.has(call.fn));
  box.folded ||= way > 0 && all.some((call) => path.has(call.fn));
  /** @param {Call[]} some */
  const weigh = (some) => sum(some.map((call) => call.total ?? 0));
  let room = (fn.total ?? 0) - (way > 0 ? (fn.self ?? 0) : 0);
  const overlap = weigh(calls) * COVERED > room;
  const within = !overlap ? new Set() : way > 0 ? graph.above(fn) : graph.beneath(fn);
  return [false, true].flatMap((inner) => {
    const group = calls.filter((call) => within.has(call.fn) === inner);
    const scale = Math.min(Math.max(room, 0) / weigh(group), 1);
    room -= group.length && weigh(group) * scale;
    return group.map((call) => ({ fn: call.fn, weight: (call.total ?? 0) * scale, scale }));
  });
}

/**
 * From calls alone. Beyond the first row, each function is taken to behave here as it does overall.
 * @param {Graph} graph @param {Box} centre @param {1 | -1} way @returns {Box[]} the first row
 */
function followCalls(graph, centre, way) {
  const least = centre.total * NARROWEST_BOX;
  let row = [centre];
  for (let depth = 0; depth < ESTIMATED_ROWS; depth++) {
    for (const box of row) {
      if (!box.fn?.total) continue;
      for (const { fn, weight, scale } of divide(graph, box, box.fn, way)) {
        const total = (weight * box.total) / box.fn.total;
        const mark = depth || scale < COVERED ? ABOUT : graph.mark(fn, true) || centre.mark;
        if (total >= least) box.children.push({ ...newBox(box, fn, fn.name, total, way), mark });
      }
    }
    row = row.flatMap((box) => box.children);
  }
  return centre.children.splice(0);
}

/** Its outermost boxes, unless the page's recorded stacks lack some of its time. */
function recordedBoxes(/** @type {Graph} */ graph, /** @type {Fn} */ fn) {
  if (graph.raw.estimated || graph.raw.evidence !== "stacks") return undefined;
  for (const folded of [true, false]) {
    const boxes = outermost(graph.boxes(folded), (box) => box.fn === fn);
    const lumps = boxes.flatMap((box) => box.children.filter((child) => child.isRest));
    const known = sum(boxes.map((box) => box.total)) - sum(lumps.map((box) => box.total));
    if (known >= (fn.total ?? 0) * COVERED) return boxes;
  }
  return undefined;
}

class Sandwich extends BoxView {
  /** @param {Graph} graph @param {Fn} fn @param {(fn: Fn) => void} select */
  constructor(graph, fn, select) {
    const centre = newBox(null, fn, fn.name, fn.total ?? 0);
    centre.mark = graph.mark(fn, true);
    super(graph, centre, "sandwich", "Callers and callees. Arrow keys move, Enter goes there.");
    if (innerWidth > 900) this.pixels /= 2; // the panel is then beside the table
    this.centre = centre;
    this.select = select;
    const boxes = recordedBoxes(graph, fn);
    /** @param {1 | -1} way */
    const rows = (way) =>
      boxes ? mergeBoxes(centre, boxes, way) : followCalls(graph, centre, way);
    this.callers = rows(-1);
    centre.children = rows(1);
    arrange(this.callers);
    arrange(centre.children);
    this.note = phrase(
      " ",
      graph.isPickle
        ? "What includes it is above, and what it includes is below."
        : "Callers are above, and callees below.",
      !boxes && "Recursive calls, and rows beyond the nearest, are estimates.",
    );
    this.draw();
    this.node = this.drawn.size > 1 && el("div", "merged", this.view, this.readout);
  }

  /** The panel has the centre's figures already. @param {Box} box */
  describe(box) {
    if (box === this.centre) fill(this.readout, el("p", "note", this.note));
    else super.describe(box);
  }

  /** @param {Box} box */
  enter(box) {
    if (box.fn && box !== this.centre) this.select(box.fn);
  }

  settle() {
    this.scrollTo(this.centre, 0.45);
  }

  layOut() {
    const span = this.centre.total || 1;
    const above = this.drawRows(this.callers, 0, span);
    const below = this.drawRows([this.centre], 0, span);
    this.drawn.get(this.centre)?.classList.add("centre");
    return { top: -above, bottom: below - 1 };
  }
}
