// A sortable table that builds only the rows it shows.
"use strict";

/** @template Row */
class Table {
  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   * @param {{sortBy: number, shown: number, footer?: (rest: Row[]) => string}} options
   */
  constructor(columns, rows, options) {
    this.columns = columns;
    this.rows = rows;
    this.options = options;
    this.sortBy = options.sortBy;
    this.reversed = false;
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
    this.draw();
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
    this.draw();
  }

  showMore() {
    const firstNew = this.shown;
    this.shown += Math.max(50, this.shown);
    this.draw();
    this.body.children[firstNew]?.querySelector("button")?.focus();
  }

  sorted() {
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
    fill(
      this.body,
      rows.map((row) =>
        el(
          "tr",
          "",
          this.columns.map((column) => el("td", columnClass(column), column.cell(row))),
        ),
      ),
    );
    const footer =
      this.options.footer?.(rest) ?? (rest.length ? `${count(rest.length)} more.` : "");
    this.note.textContent = rows.length ? footer : "Nothing to list.";
    this.more.hidden = !rest.length;
  }
}

/** @param {{text?: boolean, minor?: boolean}} column */
function columnClass(column) {
  return (column.text ? "text" : "number") + (column.minor ? " minor" : "");
}
