// What `record` knows beyond stacks: requests, and the lines that move payloads.
"use strict";

const REQUESTS_SHOWN = 8;
const OWN_COLUMNS = 3;

/** @type {["queries" | "copies" | "bytes", string][]} */
const TALLIES = [
  ["queries", "Queries"],
  ["copies", "Copies"],
  ["bytes", "Pickled"],
];

/** @param {string} tally @param {Maybe} value */
function tallyAmount(tally, value) {
  if (value === null) return UNKNOWN;
  if (tally === "bytes") return amount(Math.round(value), "bytes");
  return value < 10 && !Number.isInteger(value) ? value.toFixed(1) : count(value);
}

/** @param {Bounded | undefined} row @param {string} field @param {string} figure */
function marked(row, field, figure) {
  return row?.at_least.includes(field) && figure !== UNKNOWN ? `≥${figure}` : figure;
}

/** @param {Bounded} row */
function isBounded(row) {
  return row.at_least.length > 0;
}

/** @param {Maybe} seconds */
function duration(seconds) {
  return amount(seconds === null ? null : seconds * 1e9, "seconds");
}

/** @param {CountedSite} site */
function siteTitle({ name, file, line }) {
  return `${name} (${file.split(/[\\/]/).pop()}:${line})`;
}

/**
 * The first column is text and the rest are figures. Rows past the first few are folded away.
 * @param {string[]} heads @param {(Child | Child[])[][]} rows
 */
function figureTable(heads, rows) {
  /** @param {number} column */
  const classOf = (column) => (column === 0 ? "text" : column > 2 ? "number minor" : "number");
  const lines = rows.map((row) =>
    el(
      "tr",
      "",
      row.map((cell, column) => el("td", classOf(column), cell)),
    ),
  );
  const body = el("tbody", "", lines.slice(0, REQUESTS_SHOWN));
  const titles = heads.map((head, at) => el("th", { class: classOf(at), scope: "col" }, head));
  const more = button(
    "",
    () => {
      fill(body, lines);
      more.remove();
    },
    `Show ${count(lines.length - REQUESTS_SHOWN)} more`,
  );
  const table = el("table", "", el("thead", "", el("tr", "", titles)), body);
  return el("div", "card", table, lines.length > REQUESTS_SHOWN && more);
}

/** Its name, and beneath that where its time and its queries go. @param {Request_} request */
function requestCell(request) {
  const parts = request.categories
    .filter(({ share }) => share >= 0.1)
    .map(({ name, share }) => `${name} ${Math.round(share * 100)}%`);
  const site = request.sites.find(({ operation }) => operation === "query");
  const each = site && request.count ? site.calls / request.count : 0;
  const queries =
    site &&
    each >= 2 &&
    `${marked(site, "calls", tallyAmount("queries", each))} queries from ${siteTitle(site)}`;
  return [el("div", "name", request.name), el("small", "note", phrase(DOT, ...parts, queries))];
}

/** @param {Profile} profile */
function requestSection({ requests = [], operations = [], start_up: startUp = 0 }) {
  const own = operations.filter(({ standard }) => !standard).slice(0, OWN_COLUMNS);
  const tallies = TALLIES.filter(([tally]) => requests.some((request) => request[tally]));
  const rows = requests.map((request) => {
    /** @param {Maybe} value */
    const each = (value) => (request.count && value !== null ? value / request.count : null);
    return [
      requestCell(request),
      percent(request.share),
      duration(each(request.value)),
      marked(request, "count", count(request.count)),
      ...tallies.map(([tally]) => marked(request, tally, tallyAmount(tally, each(request[tally])))),
      ...own.map(({ name }) => {
        const sum = request.operations.find((operation) => operation.name === name);
        return marked(sum, "calls", tallyAmount("calls", each(sum?.calls ?? 0)));
      }),
    ];
  });
  const titles = [...tallies.map(([, title]) => title), ...own.map(({ name }) => name)];
  const heads = ["Request", "Share", "Time each", "Count", ...titles.map((each) => `${each} each`)];
  const note = phrase(
    " ",
    requests.every((request) => request.count === null)
      ? "Shares are sampled; this input does not count its requests."
      : requests.some((request) => [request, ...request.operations].some(isBounded))
        ? "Shares are sampled; a count with ≥ may be too low."
        : "Shares are sampled; counts and times are exact.",
    "`--request NAME` narrows the report to one.",
    startUp > 0 && `Start-up took ${duration(startUp)} and is left out.`,
  );
  return (
    rows.length > 0 && section("Requests", figureTable(heads, rows), el("p", "note", prose(note)))
  );
}

/** @param {CountedSite[]} sites */
function payloadSection(sites = []) {
  const rows = sites.flatMap((site) =>
    site.bytes
      ? [
          [
            [el("div", "name", siteTitle(site)), el("small", "note", site.operation)],
            marked(site, "bytes", amount(site.bytes, "bytes")),
            marked(site, "calls", count(site.calls)),
            marked(site, "bytes", tallyAmount("bytes", site.bytes / site.calls)),
          ],
        ]
      : [],
  );
  const heads = ["Your code", "Bytes", "Calls", "Each"];
  return rows.length > 0 && section("Payloads", figureTable(heads, rows));
}

/** Those of the user's own hooks. @param {Profile} profile */
function operationSection({ operations = [] }) {
  const rows = operations
    .filter(({ standard }) => !standard)
    .map((sum) => [el("div", "name", sum.name), marked(sum, "calls", count(sum.calls))]);
  return rows.length > 0 && section("Operations", figureTable(["Operation", "Calls"], rows));
}

/** @param {RequestChange[]} changes */
function requestChangeSection(changes = []) {
  const tallies = TALLIES.filter(([tally]) =>
    changes.some((change) => change[tally].before || change[tally].after),
  );
  const rows = changes.map((change) => [
    el("div", "name", change.name),
    change.delta === null ? UNKNOWN : signed(change.delta, duration(Math.abs(change.delta))),
    `${duration(change.before)} → ${duration(change.after)}`,
    ...tallies.map(([tally]) => {
      const [was, is] = [change[tally].before, change[tally].after].map((value) =>
        tallyAmount(tally, value),
      );
      return was === is ? is : el("b", "", `${was} → ${is}`);
    }),
  ]);
  const heads = ["Request", "Change", "Time each", ...tallies.map(([, title]) => `${title} each`)];
  return rows.length > 0 && section("Requests", figureTable(heads, rows));
}
