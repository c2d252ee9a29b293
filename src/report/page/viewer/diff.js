// Two runs: what changed, then each one's flame graph on a common scale.
"use strict";

const SIDES = ["Before", "After"];
const COLOURED_CHANGE = 0.01; // of the larger total

/** @typedef {{change: Change, before: number, after: number, delta: number}} Difference */

/** @param {Change} change @returns {Difference} */
function inTotal(change) {
  return { change, before: change.before, after: change.after, delta: change.delta };
}

class Comparison {
  /** @param {Diff} diff @param {Graph[]} graphs */
  constructor(diff, graphs) {
    this.diff = diff;
    this.graphs = graphs;
    this.colors = new Map(this.graphs.flatMap((graph) => [...graph.colors]));
    this.totals = { before: diff.before * diff.scale, after: diff.after };
    this.larger = Math.max(this.totals.before, this.totals.after);
    const extent = this.graphs[1].weight(this.larger);
    this.explorers = this.graphs.map(
      (graph, side) =>
        new Explorer(graph, new Place(side), [], {
          name: SIDES[side],
          extent: side ? extent : extent / diff.scale,
          show: () => this.tabs.querySelectorAll("button")[side].click(),
        }),
    );
    const bodies = this.explorers.map((explorer) => el("div", "", explorer.functionSection()));
    /** @type {HTMLElement} */
    this.tabs = choices("tabs", SIDES, {
      names: SIDES,
      usual: "After",
      slot: new Place().slot("tab", true),
      show: (chosen) => bodies.forEach((body, side) => (body.hidden = side !== chosen)),
    });
    const search =
      !graphs.some((graph) => graph.raw.boxes) && searchBar(this.explorers, new Place(), []);
    this.sides = el("div", "sides", search, this.tabs, bodies);
  }

  /** @param {number} value */
  amount(value) {
    return this.graphs[1].amount(this.graphs[1].weight(Math.abs(value)));
  }

  /** A function that is in both runs is shown in the later one. @param {Identity} row */
  name(row) {
    const found = this.graphs.map((graph) => (row.kind ? graph.find(row) : undefined));
    const side = found[1] && row.status !== "vanished" ? 1 : 0;
    const fn = found[side];
    if (!fn) return el("span", "label name", row.name);
    return functionLink(this.graphs[side], fn, () => this.explorers[side].reveal(fn));
  }

  /** @param {"before" | "after"} side @returns {Column<Difference>} */
  sideColumn(side) {
    return {
      title: side === "before" ? "Before" : "After",
      key: (row) => row[side],
      cell: (row) => [
        el("span", "", roughly(row.change) + this.amount(row[side])),
        el("span", "share faint", percent(row[side] / (this.totals[side] || 1))),
      ],
    };
  }

  /** @param {Difference} row */
  changeCell({ change, before, delta }) {
    const matters = Math.abs(delta) >= this.larger * COLOURED_CHANGE;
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
        "share faint",
        change.status === "vanished" ? "gone" : (change.status ?? relative),
      ),
    ];
  }

  /**
   * The rows start in the command's order, which is by the size of the change.
   * @param {string} heading
   * @param {string} title of the first column
   * @param {Change[]} changes
   * @param {(change: Change) => Child} name
   */
  table(heading, title, changes, name = (change) => this.name(change)) {
    const shown = changes.map(inTotal).filter((row) => row.before || row.after);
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
        { title: "Change", key: (row) => row.delta, cell: (row) => this.changeCell(row) },
      ],
      shown,
      { slot: new Place().slot(`sort-${fingerprint(heading)}`), shown: 8 },
    );
    return shown.length > 0 && section(heading, el("div", "card changes", table.node));
  }

  /** The functions that behave differently. */
  causes() {
    const cards = this.diff.causes.map((cause) => {
      const size = ABOUT + signed(cause.delta, this.amount(cause.delta));
      const share = el("span", `share ${cause.delta > 0 ? "worse" : "better"}`, size);
      const why = el(
        "p",
        "why",
        prose(`${cause.why.replace(/^./, (first) => first.toUpperCase())}.`),
      );
      return el("article", "card finding", el("h3", "", this.name(cause), share), why);
    });
    return cards.length > 0 && section("What changed", cards);
  }

  /** @param {Change[]} replaced */
  sections(replaced) {
    const { diff, totals } = this;
    const { isPickle } = this.graphs[1];
    const all = {
      ...totals,
      name: "everything",
      delta: totals.after - totals.before,
      certainty: "exact",
    };
    /** @param {Change} change */
    const isYours = (change) => this.graphs.some((graph) => graph.find(change)?.yours);
    /** @param {string} category */
    const dot = (category) => tinted(el("span", "dot"), this.colors.get(category));
    /** @param {Change} change */
    const caller = (change) => {
      const chip = el("span", "chip", change.category);
      return el(
        "span",
        "caller",
        this.name(change),
        tinted(chip, this.colors.get(change.category ?? "")),
      );
    };
    return [
      this.causes(),
      this.table(
        diff.categories.length ? "By category" : "In all",
        isPickle ? "Size" : "Category",
        [all, ...diff.categories],
        (change) => el("span", "label", dot(change.name), change.name),
      ),
      this.table("Called by", "Caller", diff.callers, caller),
      this.table("Your code", "Function", diff.origins.filter(isYours), caller),
      this.table(
        "Library code",
        "Function",
        diff.origins.filter((row) => !isYours(row)),
        caller,
      ),
      this.table("By path", "Path", diff.paths),
      this.table(
        isPickle ? "By type, own bytes" : "By function, own time",
        isPickle ? "Type" : "Function",
        diff.own_changes,
      ),
      !isPickle && this.table("New and vanished", "Function, with its callees", replaced),
      warningList(diff.warnings),
      flameSection(this.explorers),
    ];
  }
}

/** @param {Change} change */
function roughly(change) {
  return change.certainty === "exact" ? "" : ABOUT;
}

/** @param {Page} page @param {Diff} diff @param {Graph[]} graphs */
function diffView(page, diff, graphs) {
  const comparison = new Comparison(diff, graphs);
  const [less, more] = changeWords(graphs[1]);
  const note = phrase(
    " ",
    `Click "Change" to list what got ${more} first.`,
    diff.scale !== 1 && `The earlier run is multiplied by ${diff.scale.toPrecision(3)}.`,
  );
  const key = legend([
    [less, "var(--better)"],
    [more, "var(--worse)"],
  ]);
  const bars = el(
    "span",
    "minor",
    " In each pair of bars, the upper is before and the lower after.",
  );
  return [
    ...headline(page.verdict),
    el("div", "facts", key, el("p", "", note, bars)),
    filterNotice(page),
    requestChangeSection(diff.requests),
    ...comparison.sections(page.replaced ?? []),
    comparison.sides,
  ];
}
