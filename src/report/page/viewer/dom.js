// Building blocks. Strings only ever become text nodes, which is what keeps names harmless.
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes a string is the class
 * @param {...(Child | Child[])} children
 */
function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value) node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

/** @param {Element} node @param {...(Child | Child[])} children */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat()) {
    if (child) node.append(child);
  }
}

/** @param {string} className @param {() => void} action @param {...(Child | Child[])} children */
function button(className, action, ...children) {
  const node = el("button", { type: "button", class: className }, ...children);
  node.addEventListener("click", action);
  return node;
}

/** @param {string} label @param {boolean} on @param {(on: boolean) => void} action */
function checkbox(label, on, action) {
  const input = el("input", { type: "checkbox" });
  input.checked = on;
  input.addEventListener("change", () => action(input.checked));
  return el("label", "check", input, label);
}

/**
 * Buttons of which one is pressed. `show` runs at once for the one that the slot names.
 * @param {string} className
 * @param {(Child | Child[])[]} labels
 * @param {{names: string[], usual: string, slot: Slot, show: (index: number) => void}} options
 */
function choices(className, labels, { names, usual, slot, show }) {
  /** @param {number} chosen */
  const press = (chosen) => {
    buttons.forEach((node, index) => node.setAttribute("aria-pressed", String(index === chosen)));
    show(chosen);
  };
  /** @param {number} chosen */
  const choose = (chosen) => {
    slot.set(names[chosen] === usual ? "" : names[chosen]);
    press(chosen);
  };
  const buttons = labels.map((label, index) => button("", () => choose(index), label));
  press(Math.max(names.indexOf(slot.get() || usual), 0));
  return el("div", { class: className, role: "group" }, buttons);
}

/** @param {KeyboardEvent} event */
function isPlainKey(event) {
  return !event.altKey && !event.ctrlKey && !event.metaKey;
}

/** Makes a list of buttons one stop for Tab. @param {Element} list @param {Element} [stop] */
function makeOneStop(list, stop) {
  list.querySelectorAll("button").forEach((node, index) => {
    node.tabIndex = (stop ? node === stop : index === 0) ? 0 : -1;
  });
}

/** The arrow keys then go through that list. @param {HTMLElement} list */
function moveByArrows(list) {
  list.addEventListener("focusin", () => makeOneStop(list, document.activeElement ?? undefined));
  list.addEventListener("keydown", (event) => {
    const buttons = [...list.querySelectorAll("button")];
    const at = buttons.findIndex((node) => node === event.target);
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (to === undefined || !isPlainKey(event)) return;
    event.preventDefault();
    buttons[to]?.focus();
  });
}

/** @template {HTMLElement} T @param {T} node @param {string | undefined} color */
function tinted(node, color) {
  if (color) node.style.setProperty("--tint", color);
  return node;
}

/** A solid bar up to `low`, and a hatched one on to `high`. @param {number} low */
function bar(low, high = low) {
  const sure = el("span", "sure");
  const possible = el("span", "possible");
  sure.style.width = `${Math.min(low, 1) * 100}%`;
  possible.style.width = `${Math.max(Math.min(high, 1) - low, 0) * 100}%`;
  return el("span", { class: "bar", "aria-hidden": "true" }, sure, possible);
}

/** @param {string} title @param {...(Child | Child[])} children */
function section(title, ...children) {
  return el("section", { "aria-label": title }, el("h2", "", title), ...children);
}

/** Sets `backquoted` parts of a sentence as code. @param {string} sentence */
function prose(sentence) {
  const parts = sentence.split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? el("code", "", part) : part));
}

/** The first sentence as the heading, and the rest beneath it. @param {string} verdict */
function headline(verdict) {
  const masked = verdict.replace(/`[^`]+`/g, (code) => "x".repeat(code.length));
  const end = masked.indexOf(". ") + 1 || verdict.length;
  const rest = verdict.slice(end).trim();
  return [el("h1", "", prose(verdict.slice(0, end))), rest && el("p", "lead", prose(rest))];
}

/** @param {Site} site */
function sourceLine(site) {
  const file = site.path.split(/[\\/]/).pop();
  return el(
    "figure",
    "source",
    el(
      "figcaption",
      { title: site.path },
      `${file}:${site.line}`,
      site.others > 0 && ` (one of ${site.others + 1} lines in the function that make that call)`,
      site.changed && " (the file has changed since it was recorded)",
    ),
    el("code", "", site.code),
  );
}

/** @param {Warning[]} warnings */
function warningList(warnings) {
  const SHOWN = 3;
  const items = warnings.map(({ id, message }) => el("p", "", el("b", "", id), prose(message)));
  const rest = items.splice(SHOWN);
  return (
    items.length > 0 &&
    el(
      "aside",
      { class: "warnings", "aria-label": "Warnings" },
      items,
      rest.length > 0 && el("details", "", el("summary", "", `${count(rest.length)} more`), rest),
    )
  );
}

/** @param {Page} page */
function filterNotice({ filters, graphs }) {
  const isEstimate = graphs.some((raw) => raw.own_certainty === "estimate");
  return (
    filters.length > 0 &&
    el(
      "p",
      "filters",
      "Filtered by",
      filters.flatMap((filter) => [" ", el("code", "", filter)]),
      graphs.every((raw) => raw.evidence === "flat") ? "." : ". Shares are of what is left.",
      isEstimate && " The input has no stacks, so the figures are estimates (≈).",
    )
  );
}
