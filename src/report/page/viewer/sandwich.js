// One function with all its boxes merged: its callers above it, and its callees below.
"use strict";

const ESTIMATED_ROWS = 24;
const COVERED = 0.99; // of a function's total, for the page's boxes to stand for all of it

/** A box next to `parent`, further up or down. @param {Box} parent @param {1 | -1} way */
function sandwichBox(parent, way, /** @type {Fn | null} */ fn, label = fn?.name ?? "") {
  const category = fn?.category || (way > 0 ? parent.category : "");
  return { ...emptyBox(fn, label), parent, category, depth: parent.depth + way, mark: parent.mark };
}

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

/** Builds a tree in which each function has one box under each parent. */
class Merger {
  /** @param {1 | -1} way */
  constructor(way) {
    this.way = way;
    /** @type {Map<Box, Map<Fn | string, Box>>} */
    this.known = new Map();
  }

  /** @param {Box} parent @param {Box} box @param {number} weight @returns {Box} the merged one */
  add(parent, box, weight) {
    const siblings = this.known.get(parent) ?? new Map();
    this.known.set(parent, siblings);
    const label = box.fn?.name ?? box.label.replace(/^other \(.*/, "other");
    if (!siblings.has(box.fn ?? label)) {
      siblings.set(box.fn ?? label, sandwichBox(parent, this.way, box.fn, label));
      parent.children.push(siblings.get(box.fn ?? label));
    }
    const merged = siblings.get(box.fn ?? label);
    merged.total += weight;
    merged.folded ||= box.folded;
    if (this.way > 0) merged.self += box.self;
    return merged;
  }
}

/** From recorded stacks. @param {Box} centre @param {Box[]} boxes @returns {Box[]} the callers */
function mergeBoxes(centre, boxes) {
  const [up, down] = [new Merger(-1), new Merger(1)];
  for (const box of boxes) {
    const callers = lineage(box).slice(1, -1).reverse();
    callers.reduce((below, caller) => up.add(below, caller, box.total), centre);
  }
  const callers = centre.children.splice(0);
  for (const pending = boxes.map((box) => [box, centre]); pending.length;) {
    const [[box, merged]] = pending.splice(-1);
    for (const child of box.children) pending.push([child, down.add(merged, child, child.total)]);
  }
  return callers;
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
        if (total >= least) box.children.push({ ...sandwichBox(box, way, fn), total, mark });
      }
    }
    row = row.flatMap((box) => box.children);
  }
  return centre.children.splice(0);
}

/** Its outermost boxes, unless the page's recorded stacks lack some of its time. */
function recordedBoxes(/** @type {Graph} */ graph, /** @type {Fn} */ fn) {
  if (graph.raw.estimated || graph.raw.evidence !== "stacks") return undefined;
  return [true, false]
    .map((folded) => outermost(graph.boxes(folded), (box) => box.fn === fn))
    .find((boxes) => {
      const lumps = boxes.flatMap((box) => box.children.filter((child) => child.isRest));
      const known = sum(boxes.map((box) => box.total)) - sum(lumps.map((box) => box.total));
      return known >= (fn.total ?? 0) * COVERED;
    });
}

class Sandwich extends BoxView {
  /** @param {Graph} graph @param {Fn} fn @param {(fn: Fn) => void} select */
  constructor(graph, fn, select) {
    const figures = { total: fn.total ?? 0, self: fn.self, mark: graph.mark(fn, true) };
    /** @type {Box} */
    const centre = { ...emptyBox(fn, fn.name), ...figures, category: fn.category };
    super(graph, centre, "sandwich", "Callers and callees. Arrow keys move, Enter goes there.");
    this.centre = centre;
    this.select = select;
    const boxes = recordedBoxes(graph, fn);
    this.callers = boxes ? mergeBoxes(centre, boxes) : followCalls(graph, centre, -1);
    if (!boxes) centre.children = followCalls(graph, centre, 1);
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
