// The flame graph: callers above, callees below, each box as wide as its cost.
"use strict";

const NARROWEST_BOX = 0.0012; // of the graph's width; anything thinner waits for a zoom
const NARROWEST_LABEL_PX = 26;
const LETTER_PX = 7;
const NARROWEST_ROW = 0.006; // slivers alone do not make the graph more than a row taller

class Flame {
  /**
   * @param {Graph} graph
   * @param {(fn: Fn) => void} onSelect
   * @param {Side} [side]
   */
  constructor(graph, onSelect, side) {
    this.graph = graph;
    this.onSelect = onSelect;
    this.boxes = graph.boxes(true);
    this.extent = side?.extent ?? this.boxes[0].total;
    this.zoomed = this.current = this.boxes[0];
    this.query = "";
    this.byChange = false;
    this.pixels = 0;
    /** @type {Fn | null} */
    this.selected = null;
    /** @type {Map<Box, HTMLElement>} */
    this.drawn = new Map();

    this.canvas = el("div", "boxes");
    this.view = el(
      "div",
      {
        class: "flame",
        tabindex: "0",
        role: "application",
        "aria-label": "Flame graph. Arrow keys move, Enter zooms in, Escape zooms out.",
      },
      this.canvas,
    );
    this.readout = el("div", { class: "readout", role: "status" });
    this.reset = button("link", () => this.resetZoom(), "Reset zoom");
    const head = el("div", "flame-head", side && el("h3", "", side.name), this.readout, this.reset);
    this.node = el("div", "card flame-card", head, this.view);
    this.listen();
    this.draw();
  }

  listen() {
    /** @param {Event} event */
    const boxAt = (event) => [...this.drawn].find(([, node]) => node === event.target)?.[0];
    this.view.addEventListener("click", (event) => {
      const box = boxAt(event);
      if (box) this.enter(box);
    });
    this.view.addEventListener("mouseover", (event) => this.describe(boxAt(event) ?? this.current));
    this.view.addEventListener("mouseleave", () => this.describe(this.current));
    this.view.addEventListener("keydown", (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.press(event.key)) {
        event.preventDefault();
      }
    });
  }

  /** @param {string} key @returns {boolean} whether the key means something here */
  press(key) {
    const row = [...this.drawn.keys()].filter((box) => box.depth === this.current.depth);
    const place = row.indexOf(this.current);
    const moves = new Map([
      ["ArrowUp", this.current.parent],
      ["ArrowDown", this.current.children[0]],
      ["ArrowLeft", row[place - 1]],
      ["ArrowRight", row[place + 1]],
    ]);
    if (moves.has(key)) this.moveTo(moves.get(key) ?? this.current);
    else if (key === "Enter" || key === " ") this.enter(this.current);
    else if (key === "Escape") this.resetZoom();
    else return false;
    return true;
  }

  /** @param {Box} box */
  moveTo(box) {
    if (!this.drawn.has(box)) return;
    this.drawn.get(this.current)?.classList.remove("current");
    this.current = box;
    this.drawn.get(box)?.classList.add("current");
    this.drawn.get(box)?.scrollIntoView({ block: "nearest" });
    this.describe(box);
  }

  /** @param {Box} box */
  enter(box) {
    this.zoomed = this.current = box;
    this.draw();
    if (box.fn) this.onSelect(box.fn);
  }

  resetZoom() {
    this.enter(this.boxes[0]);
    this.view.focus({ preventScroll: true });
  }

  /** @param {boolean} folded */
  fold(folded) {
    this.boxes = this.graph.boxes(folded);
    this.enter(this.boxes[0]);
  }

  /** @param {boolean} on */
  colorByChange(on) {
    this.byChange = on;
    this.draw();
  }

  /** The categories that can be seen, with their colours. */
  legend() {
    const wide = this.boxes.filter((box) => box.total >= this.extent * NARROWEST_BOX);
    const present = new Set(wide.map((box) => box.category));
    return [...this.graph.colors].filter(([name]) => present.has(name));
  }

  /** @param {Box} box */
  matches(box) {
    return box.label.toLowerCase().includes(this.query) || (!!box.fn && fits(box.fn, this.query));
  }

  /** @param {string} query @returns {number} the weight in and beneath the matching boxes */
  search(query) {
    this.query = query;
    this.draw();
    let weight = 0;
    for (const pending = [...this.boxes[0].children]; pending.length;) {
      const box = /** @type {Box} */ (pending.pop());
      if (this.matches(box)) weight += box.total;
      else for (const child of box.children) pending.push(child);
    }
    return weight;
  }

  /** @param {Fn} fn */
  select(fn) {
    this.selected = fn;
    for (const [box, node] of this.drawn) node.classList.toggle("selected", box.fn === fn);
  }

  /** @param {Box} box */
  describe(box) {
    const { graph } = this;
    const about = graph.raw.estimated || box.fn?.scaled ? ABOUT : "";
    const mark = box.parent
      ? about || (box.fn && graph.raw.evidence === "flat" ? AT_LEAST : "")
      : "";
    const change = box.fn?.change;
    fill(
      this.readout,
      el(
        "span",
        "name",
        el("b", "", graph.isPickle && box.fn ? box.fn.name : box.label),
        " ",
        el("span", "place", graph.isPickle && box.fn ? picklePath(box) : box.fn?.place),
      ),
      el(
        "span",
        "figures",
        phrase(
          "  ·  ",
          box.folded && "recursion folded",
          box.category && `in ${box.category}`,
          graph.percent(box.total, mark),
          `${mark}${amountWithUnit(box.total, graph.raw.unit)}`,
          box.fn && `own ${about}${graph.amount(box.self)}`,
          change && `${signed(change, graph.amount(Math.abs(change)))} over all its calls`,
        ),
      ),
    );
  }

  /** @param {Box} box @returns {[color: string | undefined, strong: boolean]} */
  paint(box) {
    if (this.byChange) {
      const size = Math.abs(box.fn?.change ?? 0) / this.extent;
      const color = (box.fn?.change ?? 0) > 0 ? "var(--worse)" : "var(--better)";
      return [size < 0.005 ? undefined : color, size >= 0.1];
    }
    const own = box.fn && this.graph.color(box.fn);
    return own ? [own, true] : [this.graph.colors.get(box.category), false];
  }

  /** @param {Box} box @param {number} left @param {number} width both as fractions */
  drawBox(box, left, width) {
    const [color, strong] = this.paint(box);
    const classes = Object.entries({
      box: true,
      strong,
      marker: !box.fn && box.parent,
      native: box.fn?.scaled,
      above: box.depth < this.zoomed.depth,
      current: box === this.current,
      selected: box.fn && box.fn === this.selected,
      match: this.query && this.matches(box),
    })
      .filter(([, on]) => on)
      .map(([name]) => name);
    const node = el("div", classes.join(" "));
    if (width * this.pixels >= NARROWEST_LABEL_PX) {
      const label = box.label + (box.folded ? " ↻" : "");
      const hasRoom = width * this.pixels >= (label.length + 8) * LETTER_PX;
      fill(node, label, hasRoom && box.fn?.place && el("span", "", ` ${box.fn.place}`));
    }
    node.style.cssText = `left:${left * 100}%;width:${width * 100}%;--depth:${box.depth}`;
    this.drawn.set(box, tinted(node, color));
  }

  draw() {
    const { zoomed } = this;
    const span = (zoomed.parent ? zoomed.total : this.extent) || 1;
    let depth = zoomed.depth;
    this.pixels = this.canvas.clientWidth || Math.min(innerWidth || 1200, 1200);
    this.drawn.clear();
    for (const box of lineage(zoomed).slice(0, -1)) this.drawBox(box, 0, 1);
    for (let row = [zoomed]; row.length; depth++) {
      for (const box of row) this.drawBox(box, (box.start - zoomed.start) / span, box.total / span);
      const goesOn = row.some((box) => box.total / span >= NARROWEST_ROW);
      row = row
        .flatMap((box) => box.children)
        .filter((box) => goesOn && box.total / span >= NARROWEST_BOX);
    }
    if (!this.drawn.has(this.current)) this.current = zoomed;
    fill(this.canvas, [...this.drawn.values()]);
    this.canvas.style.setProperty("--depth", String(depth));
    this.canvas.classList.toggle("searching", this.query !== "");
    this.reset.hidden = !zoomed.parent;
    this.describe(this.current);
  }
}
