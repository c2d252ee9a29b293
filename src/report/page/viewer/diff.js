// Two runs: what changed, then each one's flame graph on a common scale.
"use strict";

const SIDES = ["Before", "After"];
const NOISE = 0.001; // of the larger total

/** @typedef {{change: Change, before: number, after: number, delta: number}} Difference */

/** @param {Change} change @returns {Difference} */
function inTotal(change) {
  return { change, before: change.before, after: change.after, delta: change.delta };
}

/** By inclusive cost, one change would show again in each caller. @param {Change} change */
function inOwnCost(change) {
  const { before_self: before, after_self: after } = change;
  if (typeof before !== "number" || typeof after !== "number") return inTotal(change);
  return { change, before, after, delta: after - before };
}

class Comparison {
  /** @param {Page} page @param {Diff} diff */
  constructor(page, diff) {
    this.diff = diff;
    this.graphs = page.graphs.map((raw) => new Graph(raw));
    this.colors = new Map(this.graphs.flatMap((graph) => [...graph.colors]));
    this.totals = { before: diff.before * diff.scale, after: diff.after };
    this.larger = Math.max(this.totals.before, this.totals.after);
    const extent = this.graphs[1].weight(this.larger);
    this.explorers = this.graphs.map(
      (graph, side) =>
        new Explorer(graph, [], {
          name: SIDES[side],
          extent: side ? extent : extent / diff.scale,
          show: () => this.tabs.querySelectorAll("button")[side].click(),
        }),
    );
    const bodies = this.explorers.map((explorer) => explorer.tables);
    /** @type {HTMLElement} */
    this.tabs = choices(
      "tabs",
      SIDES,
      (chosen) => bodies.forEach((body, side) => (body.hidden = side !== chosen)),
      1,
    );
    this.sides = el("div", "sides", this.tabs, bodies);
  }

  /** @param {number} value */
  amount(value) {
    return this.graphs[1].amount(this.graphs[1].weight(Math.abs(value)));
  }

  /** A function that is in both runs is shown in the later one. @param {Change} change */
  name(change) {
    const side = change.status === "vanished" ? 0 : 1;
    const fn = change.kind ? this.graphs[side].find(change) : undefined;
    if (!fn) return el("span", "label name", change.name);
    return functionLink(this.graphs[side], fn, () => this.explorers[side].reveal(fn));
  }

  /** @param {"before" | "after"} side @returns {Column<Difference>} */
  sideColumn(side) {
    return {
      title: side === "before" ? "Before" : "After",
      key: (row) => row[side],
      cell: (row) => [
        el("span", "", roughly(row.change) + this.amount(row[side])),
        el("span", "share faint minor", percent(row[side] / (this.totals[side] || 1))),
      ],
    };
  }

  /** @param {Difference} row */
  changeCell({ change, before, delta }) {
    const matters = Math.abs(delta) >= this.larger * NOISE * 10;
    const relative =
      before > 0 &&
      Math.abs(delta) < before * 9.99 &&
      signed(delta, percent(Math.abs(delta / before)));
    return [
      el(
        "b",
        matters ? (delta > 0 ? "worse" : "better") : "",
        roughly(change) + signed(delta, this.amount(delta)),
      ),
      el(
        "span",
        "share faint minor",
        change.status === "vanished" ? "gone" : (change.status ?? relative),
      ),
    ];
  }

  /**
   * @param {string} heading
   * @param {string} title of the first column
   * @param {Difference[]} rows
   * @param {(change: Change) => Child} name
   */
  table(heading, title, rows, name = (change) => this.name(change)) {
    const shown = rows.filter((row) => Math.max(row.before, row.after) >= this.larger * NOISE);
    /** @param {Difference} row */
    const bars = ({ change, before, after }) =>
      tinted(
        el("span", "pair", bar(before / this.larger), bar(after / this.larger)),
        this.colors.get(change.category ?? (change.kind ? "" : change.name)),
      );
    const table = new Table(
      [
        { title, text: true, key: (row) => row.change.name, cell: (row) => name(row.change) },
        { title: "", minor: true, key: () => null, cell: bars },
        this.sideColumn("before"),
        this.sideColumn("after"),
        { title: "Change", key: (row) => Math.abs(row.delta), cell: (row) => this.changeCell(row) },
      ],
      shown,
      { sortBy: 4, shown: 6 },
    );
    return shown.length > 0 && section(heading, el("div", "card changes", table.node));
  }

  sections() {
    const { diff, totals } = this;
    const { isPickle } = this.graphs[1];
    const all = {
      ...totals,
      name: "everything",
      delta: totals.after - totals.before,
      certainty: "exact",
    };
    /** @param {string} category */
    const dot = (category) => tinted(el("span", "dot"), this.colors.get(category));
    return [
      this.table(
        diff.categories.length ? "By category" : "In all",
        isPickle ? "Size" : "Category",
        [all, ...diff.categories].map(inTotal),
        (change) => el("span", "label", dot(change.name), change.name),
      ),
      this.table("By caller", "Caller", diff.callers.map(inTotal), (change) =>
        el(
          "span",
          "caller",
          this.name(change),
          tinted(el("span", "chip minor", change.category), this.colors.get(change.category ?? "")),
        ),
      ),
      warningList(diff.warnings),
      flameSection(this.explorers),
      this.table("By path", "Path", diff.paths.map(inTotal)),
      this.table(
        isPickle ? "By type, own bytes" : "By function, own cost",
        isPickle ? "Type" : "Function",
        diff.functions.map(inOwnCost),
      ),
      !isPickle &&
        this.table(
          "New and vanished",
          "Function, with its callees",
          diff.functions.filter((change) => change.status).map(inTotal),
        ),
    ];
  }
}

/** @param {Change} change */
function roughly(change) {
  return change.certainty === "exact" ? "" : ABOUT;
}

/** @param {Page} page @param {Diff} diff */
function diffView(page, diff) {
  const comparison = new Comparison(page, diff);
  return [
    ...headline(page.verdict),
    el(
      "p",
      "facts",
      el("span", "minor", "In each pair of bars, the upper is before and the lower after."),
      diff.scale !== 1 && ` The earlier run is multiplied by ${diff.scale.toPrecision(3)}.`,
    ),
    ...comparison.sections(),
    comparison.sides,
  ];
}
