// The flame graph: callers above, callees below.
"use strict";

// Fractions of a diff's larger total.
const PALE_CHANGE = 0.005;
const STRONG_CHANGE = 0.1;

class Flame extends BoxView {
  /**
   * @param {Graph} graph
   * @param {Place} place
   * @param {(fn: Fn) => void} onSelect
   * @param {Side} [side]
   */
  constructor(graph, place, onSelect, side) {
    const label = "Flame graph. Arrow keys move, Enter zooms in, Escape zooms out.";
    super(graph, graph.boxes(true)[0], "flame", label);
    this.onSelect = onSelect;
    this.side = side;
    this.zoomSlot = place.slot("zoom", true);
    this.boxes = graph.boxes(true);
    this.zoomed = this.current;
    /** @type {FlameOptions} */
    this.options = { folded: true, byChange: false, oneScale: false };
    /** @type {Matches | null} */
    this.matches = null;
    /** @type {Fn | null} */
    this.selected = null;
    this.reset = button("link", () => this.resetZoom(), "Reset zoom");
    const head = el("div", "flame-head", side && el("h3", "", side.name), this.readout, this.reset);
    this.node = el("div", "card flame-card", head, this.view);
  }

  /** Draws it, zoomed as the address says. @param {FlameOptions} options */
  show(options) {
    this.options = options;
    this.boxes = this.graph.boxes(options.folded);
    const name = this.zoomSlot.get();
    this.zoomed = this.current = (name && boxNamed(this.boxes, name)) || this.boxes[0];
    this.draw();
    this.settle();
  }

  settle() {
    this.scrollTo(this.zoomed, 0.2);
  }

  /** @param {string} key */
  press(key) {
    if (key !== "Escape") return super.press(key);
    this.resetZoom();
    return true;
  }

  /** @param {Box} box */
  enter(box) {
    // On a common scale the faster run may be a sliver, of which only the root can be clicked.
    const fills = !box.parent && !this.zoomed.parent && this.span() > box.total;
    this.zoomTo(box, fills);
    if (box.fn) this.onSelect(box.fn);
  }

  /** @param {Box} box @param {boolean} keepsRoot whether the root counts as a zoom */
  zoomTo(box, keepsRoot = false) {
    this.zoomSlot.set(box.parent || keepsRoot ? boxName(box) : "");
    this.zoomed = this.current = box;
    this.draw();
    this.settle();
    this.node.scrollIntoView({ block: "nearest" });
  }

  resetZoom() {
    this.zoomTo(this.boxes[0]);
    this.view.focus({ preventScroll: true });
  }

  isZoomed() {
    return boxName(this.zoomed) === this.zoomSlot.get();
  }

  span() {
    const common = this.options.oneScale && !this.isZoomed() && this.side?.extent;
    return common || this.zoomed.total || 1;
  }

  /** The categories that can be seen, with their colours. */
  legend() {
    const wide = this.boxes.filter((box) => box.total >= this.boxes[0].total * NARROWEST_BOX);
    const present = new Set(wide.map((box) => box.category));
    return [...this.graph.colors].filter(([name]) => present.has(name));
  }

  /** @param {Matches | null} matches */
  showMatches(matches) {
    this.matches = matches;
    this.mark();
  }

  /** @param {Fn} fn */
  select(fn) {
    this.selected = fn;
    this.mark();
  }

  /** A match that is too thin or deep to draw marks the nearest box above it. */
  mark() {
    const { matches } = this;
    /** @type {Set<Box | null>} */
    const hiding = new Set();
    for (const box of matches ? [...this.boxes].reverse() : []) {
      if (!this.drawn.has(box) && (hiding.has(box) || matches?.has(box))) hiding.add(box.parent);
    }
    for (const [box, node] of this.drawn) {
      node.classList.toggle("selected", box.fn !== null && box.fn === this.selected);
      node.classList.toggle("match", matches?.has(box) ?? false);
      node.classList.toggle("hides", hiding.has(box) && box.depth >= this.zoomed.depth);
    }
    this.canvas.classList.toggle("searching", matches !== null);
  }

  /** @param {Box} box @returns {[color: string | undefined, strong: boolean]} */
  paint(box) {
    if (!this.options.byChange || !this.side) return super.paint(box);
    const change = (box.fn?.change ?? 0) / this.side.extent;
    const color = change > 0 ? "var(--worse)" : "var(--better)";
    return [Math.abs(change) < PALE_CHANGE ? undefined : color, Math.abs(change) >= STRONG_CHANGE];
  }

  layOut() {
    const { zoomed } = this;
    for (const box of lineage(zoomed).slice(0, -1)) this.drawBox(box, 0, 1).classList.add("above");
    const rows = this.drawRows([zoomed], zoomed.start, this.span());
    this.reset.hidden = !this.isZoomed();
    this.mark();
    return { top: 0, bottom: zoomed.depth + rows - 1 };
  }
}

/** @param {[name: string, color: string][]} entries */
function legend(entries) {
  const items = entries.map(([name, color]) =>
    tinted(el("span", "", el("span", "dot"), name), color),
  );
  return items.length > 0 && el("p", "legend", items);
}

/** @param {Graph} graph */
function changeWords(graph) {
  return graph.raw.unit === "bytes" ? ["smaller", "larger"] : ["faster", "slower"];
}

/** @param {Flame[]} flames @param {FlameOptions} options */
function flameCaption(flames, options) {
  const { raw } = flames[0].graph;
  const [less, more] = changeWords(flames[0].graph);
  /** @type {[string, string][]} */
  const colors = options.byChange
    ? [
        [less, "var(--better)"],
        [more, "var(--worse)"],
      ]
    : [...new Map(flames.flatMap((flame) => flame.legend()))];
  const rest = options.byChange ? "about the same" : "no category";
  const note = phrase(
    " ",
    options.byChange
      ? `A full colour is a change of ${STRONG_CHANGE * 100}% of the larger total, or more.`
      : colors.length > 0 && "What a category calls has a paler shade.",
    raw.caveat,
    flames[0].boxes.some((box) => box.folded) && "↻ marks folded recursion.",
    raw.joined && "Native frames are in italics.",
    flames.length > 1 && !options.oneScale && "Each graph has its own scale.",
    "Click a box to zoom, or use the arrow keys and Enter.",
  );
  return [legend(colors.length ? [...colors, [rest, "var(--line)"]] : []), el("p", "note", note)];
}

/** The checkboxes and caption of one flame graph, or a diff's two. @param {Flame[]} flames */
function flameControls(flames) {
  const totals = flames.map((flame) => flame.boxes[0].total / (flame.side?.extent ?? 1));
  const options = { folded: true, byChange: false, oneScale: Math.min(...totals) >= 0.2 };
  const caption = el("div", "caption");
  const show = () => {
    flames.forEach((flame) => flame.show(options));
    fill(caption, flameCaption(flames, options));
  };
  /** @param {keyof FlameOptions} name @param {string} label */
  const option = (name, label) => {
    const slot = new Place().slot(name);
    options[name] = slot.get() ? slot.get() === "1" : options[name];
    return checkbox(label, options[name], (on) => {
      slot.set(String(Number((options[name] = on))));
      show();
    });
  };
  const checkboxes = [
    flames.length > 1 && option("oneScale", "One scale"),
    flames.length > 1 && option("byChange", "Colour by change"),
    flames.some((flame) => flame.graph.raw.unfolded) && option("folded", "Fold recursion"),
  ];
  show();
  return { checkboxes, caption };
}
