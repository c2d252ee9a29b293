// Rows of boxes, each as wide as its cost, that the pointer and the arrow keys can go through.
"use strict";

const NARROWEST_BOX = 0.0012; // of the graph's width; anything thinner waits for a zoom
const NARROWEST_LABEL_PX = 26;
const LETTER_PX = 7;
const NARROWEST_ROW = 0.006; // slivers alone do not make the graph more than a row taller

/** The flame graph and a function's merged boxes say what to lay out, and what a click does. */
class BoxView {
  /** @param {Graph} graph @param {Box} current @param {string} className @param {string} label */
  constructor(graph, current, className, label) {
    this.graph = graph;
    this.current = current;
    this.pixels = Math.min(innerWidth || 1200, 1200);
    /** @type {Map<Box, HTMLElement>} */
    this.drawn = new Map();
    this.canvas = el("div", "boxes");
    this.view = el(
      "div",
      { class: className, tabindex: "0", role: "application", "aria-label": label },
      this.canvas,
    );
    this.readout = el("div", { class: "readout", role: "status" });
    this.listen();
  }

  /** @param {Box} box */
  enter(box) {
    this.moveTo(box);
  }

  /** @returns {{top: number, bottom: number}} the depths of the first and last rows */
  layOut() {
    return { top: 0, bottom: 0 };
  }

  /** Scrolls to where the reader starts. */
  settle() {}

  listen() {
    /** @param {Event} event */
    const boxAt = (event) => [...this.drawn].find(([, node]) => node === event.target)?.[0];
    this.view.addEventListener("click", (event) => {
      const box = boxAt(event);
      if (box) this.enter(box);
    });
    this.view.addEventListener("pointermove", (event) =>
      this.describe(boxAt(event) ?? this.current),
    );
    this.view.addEventListener("mouseleave", () => this.describe(this.current));
    this.view.addEventListener("keydown", (event) => {
      if (isPlainKey(event) && this.press(event.key)) event.preventDefault();
    });
    // Labels depend on the width, which is known only once the view is in the page.
    let settled = 0;
    new ResizeObserver(() => {
      const width = this.view.offsetWidth;
      if (!width || width === settled) return;
      const isFarOff = Math.abs(width - this.pixels) > width * 0.1;
      this.pixels = settled = width;
      if (isFarOff) this.draw();
      this.settle();
    }).observe(this.view);
  }

  /** @param {string} key @returns {boolean} whether the key means something here */
  press(key) {
    const { current } = this;
    /** @param {number} down */
    const row = (down) => [...this.drawn.keys()].filter((b) => b.depth === current.depth + down);
    /** @param {Box} box */
    const touches = (box) => box.parent === current || box === current.parent;
    const moves = new Map([
      ["ArrowUp", row(-1).find(touches)],
      ["ArrowDown", row(1).find(touches)],
      ["ArrowLeft", row(0)[row(0).indexOf(current) - 1]],
      ["ArrowRight", row(0)[row(0).indexOf(current) + 1]],
    ]);
    if (moves.has(key)) this.moveTo(moves.get(key) ?? current);
    else if (key === "Enter" || key === " ") this.enter(current);
    else return false;
    return true;
  }

  /** @param {Box} box */
  moveTo(box) {
    this.drawn.get(this.current)?.classList.remove("current");
    this.current = box;
    this.drawn.get(box)?.classList.add("current");
    this.drawn.get(box)?.scrollIntoView({ block: "nearest" });
    this.describe(box);
  }

  /** @param {Box} box @param {number} fraction of the view's height to leave above it */
  scrollTo(box, fraction) {
    this.view.scrollTop = (this.drawn.get(box)?.offsetTop ?? 0) - this.view.clientHeight * fraction;
  }

  /** @param {Box} box */
  describe(box) {
    const { graph } = this;
    const change = box.fn?.change;
    const place = box.path || box.fn?.place;
    const figures = [
      graph.percent(box.total, box.mark),
      graph.raw.unit !== "percent" && box.mark + amountWithUnit(box.total, graph.raw.unit),
      box.fn &&
        box.self !== null &&
        `own ${box.mark === ABOUT ? ABOUT : ""}${graph.amount(box.self)}`,
      change && `${signed(change, graph.amount(Math.abs(change)))} over all its calls`,
      box.category && `in ${box.category}`,
      box.folded && "recursion folded",
    ];
    fill(
      this.readout,
      el("span", "name", el("b", "", box.fn?.name ?? box.label), " ", el("span", "place", place)),
      el("span", "figures", phrase(DOT, ...figures)),
    );
  }

  /** @param {Box} box @returns {[color: string | undefined, strong: boolean]} */
  paint(box) {
    const own = box.fn && this.graph.color(box.fn);
    return own ? [own, true] : [this.graph.colors.get(box.category), false];
  }

  /** @param {Box} box @param {number} left @param {number} width both as fractions */
  drawBox(box, left, width) {
    const [color, strong] = this.paint(box);
    const node = el("div", "box");
    node.classList.toggle("strong", strong);
    node.classList.toggle("marker", !box.fn && box.parent !== null);
    node.classList.toggle("native", Boolean(box.fn?.scaled));
    node.classList.toggle("current", box === this.current);
    if (width * this.pixels >= NARROWEST_LABEL_PX) {
      const label = box.label + (box.folded ? " ↻" : "");
      const hasRoom = width * this.pixels >= (label.length + 8) * LETTER_PX;
      fill(node, label, hasRoom && box.fn?.place && el("span", "", ` ${box.fn.place}`));
    }
    node.style.cssText = `left:${left * 100}%;width:${width * 100}%;--depth:${box.depth}`;
    this.drawn.set(box, tinted(node, color));
    return node;
  }

  /**
   * Draws the boxes and what they lead to, row by row. Returns how many rows that took.
   * @param {Box[]} first @param {number} start @param {number} span the weights at the view's edges
   */
  drawRows(first, start, span) {
    /** @param {Box[]} boxes */
    const visible = (boxes) => boxes.filter((box) => box.total / span >= NARROWEST_BOX);
    let rows = 0;
    for (let row = first; row.length; rows++) {
      for (const box of row) this.drawBox(box, (box.start - start) / span, box.total / span);
      const goesOn = row.some((box) => box.total / span >= NARROWEST_ROW);
      row = goesOn ? visible(row.flatMap((box) => box.children)) : [];
    }
    return rows;
  }

  draw() {
    this.drawn.clear();
    const { top, bottom } = this.layOut();
    fill(this.canvas, [...this.drawn.values()]);
    this.canvas.style.cssText = `--top:${top};--rows:${bottom - top + 1}`;
    this.describe(this.current);
  }
}
