// What to look at first, and what to change there.
"use strict";

const FINDINGS_SHOWN = 3;

/** A lower bound of the cost says nothing about the most that can be saved. @param {Cost} cost */
function mostSaved({ certainty, share, low, high }) {
  if (certainty === "at-least") return `It concerns at least ${atLeast(low)}.`;
  const most = ((certainty === "bounded" ? high : share) * 100).toFixed(0);
  return `Can save up to ${certainty === "estimate" ? "roughly " : ""}${most}%.`;
}

/** @param {Advice} advice */
function adviceItem({ text, unsafe, acts_on }) {
  const note = phrase(" ", mostSaved(acts_on), unsafe && `Don't do this ${unsafe}.`);
  return el("div", "advice", el("p", "", prose(text)), el("p", "note", prose(note)));
}

/** @param {Explorer} explorer @param {Finding} finding @param {number} index */
function findingCard(explorer, finding, index) {
  const { your_code: yours } = finding;
  const heading = el(
    "h3",
    "",
    el("span", "rank", String(index + 1)),
    callerLink(explorer, finding),
    el("span", "chip", finding.kind),
    el("span", { class: "share", title: certaintyInWords(finding) }, briefCost(finding)),
  );
  const evidence = [
    el("p", "why", prose(finding.why)),
    finding.site && sourceLine(finding.site),
    yours && el("p", "yours", el("span", "note", "Your code"), callerLink(explorer, yours)),
    yours?.site && sourceLine(yours.site),
  ];
  const advice = finding.advice.length > 0 && el("div", "", finding.advice.map(adviceItem));
  const body = el("div", "halves", el("div", "", evidence), advice);
  return tinted(
    el("article", "card finding", heading, body),
    explorer.graph.colors.get(finding.kind),
  );
}

/** @param {Explorer} explorer @param {Finding[]} findings */
function findingSection(explorer, findings) {
  const cards = findings.map((finding, index) => findingCard(explorer, finding, index));
  const rest = cards.splice(FINDINGS_SHOWN);
  const more = el("summary", "", counted(rest.length, "more finding"));
  return (
    cards.length > 0 && section("Findings", cards, rest.length > 0 && el("details", "", more, rest))
  );
}
