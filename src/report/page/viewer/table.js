// A sortable table that builds only the rows it shows.
"use strict";

/** @template Row */
class Table {
  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   * @param {TableOptions<Row>} options
   */
  constructor(columns, rows, options) {
    this.columns = columns;
    this.rows = rows;
    this.options = options;
    const [title, reversed] = (options.slot?.get() ?? "").split("-");
    const kept = columns.findIndex((column) => title && column.title === title);
    this.sortBy = kept < 0 ? columns.findIndex((column) => column.title === options.sortBy) : kept;
    this.reversed = reversed !== undefined;
    /** @type {Row | null} */
    this.chosen = null;
    /** @type {Map<Row, HTMLElement>} */
    this.drawn = new Map();
    this.shown = options.shown;
    this.heads = columns.map((column, index) =>
      el(
        "th",
        { scope: "col", class: columnClass(column) },
        column.title && button("", () => this.sort(index), column.title),
      ),
    );
    this.body = el("tbody", "");
    this.note = el("span", "");
    this.more = button("link", () => this.showMore(), "Show more");
    this.node = el(
      "div",
      "table",
      el("table", "", el("thead", "", el("tr", "", this.heads)), this.body),
      el("p", "note", this.note, this.more),
    );
    moveByArrows(this.body);
    this.draw();
  }

  /** @param {Row} chosen */
  choose(chosen) {
    this.chosen = chosen;
    for (const [row, node] of this.drawn) node.classList.toggle("chosen", row === chosen);
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.shown = this.options.shown;
    this.draw();
  }

  /** @param {number} column */
  sort(column) {
    this.reversed = column === this.sortBy && !this.reversed;
    this.sortBy = column;
    this.options.slot?.set(this.columns[column].title + (this.reversed ? "-reversed" : ""));
    this.draw();
  }

  showMore() {
    const firstNew = this.shown;
    this.shown += Math.max(50, this.shown);
    this.draw();
    this.body.children[firstNew]?.querySelector("button")?.focus();
  }

  sorted() {
    if (this.sortBy < 0) return [...this.rows];
    const { key, text } = this.columns[this.sortBy];
    const direction = Boolean(text) !== this.reversed ? 1 : -1;
    const keyed = this.rows.map((row) => ({ row, key: key(row) }));
    keyed.sort((a, b) => {
      if (a.key === null || b.key === null) return Number(a.key === null) - Number(b.key === null);
      return direction * (a.key < b.key ? -1 : Number(a.key > b.key));
    });
    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    this.heads[this.sortBy].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    return keyed.map(({ row }) => row);
  }

  draw() {
    const rest = this.sorted();
    const rows = rest.splice(0, this.shown);
    /** @param {Row} row */
    const cells = (row) => this.columns.map((each) => el("td", columnClass(each), each.cell(row)));
    this.drawn = new Map(
      rows.map((row) => [row, el("tr", row === this.chosen ? "chosen" : "", cells(row))]),
    );
    fill(this.body, [...this.drawn.values()]);
    makeOneStop(this.body);
    const footer =
      this.options.footer?.(rest) ?? (rest.length ? `${count(rest.length)} more.` : "");
    this.note.textContent = rows.length ? footer : "Nothing matches.";
    this.more.hidden = !rest.length;
  }
}

/** Leaves out the columns that no row has a figure for.
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows */
function filledColumns(columns, rows) {
  return columns.filter((column) => column.text || rows.some((row) => column.key(row)));
}

/** @param {{text?: boolean, minor?: boolean}} column */
function columnClass(column) {
  return (column.text ? "text" : "number") + (column.minor ? " minor" : "");
}
