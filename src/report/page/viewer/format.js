// Numbers as the terminal report words them.
"use strict";

const UNKNOWN = "–";
const AT_LEAST = "≥ ";
const ABOUT = "≈ ";
const DOT = " · ";
/** @type {Record<string, string>} */
const MARKS = { exact: "", "at-least": AT_LEAST, estimate: ABOUT };
const LEAST_SHARE = 0.0005; // anything smaller prints as 0.0%
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Joins the parts that are not empty. @param {string} separator @param {...unknown} parts */
function phrase(separator, ...parts) {
  return parts.filter(Boolean).join(separator);
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((a, b) => a + b, 0);
}

/** @param {Maybe} value */
function count(value) {
  return value === null ? UNKNOWN : GROUPED.format(value);
}

/** @param {number} value @param {string} noun */
function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {Maybe} fraction */
function percent(fraction) {
  return fraction === null ? UNKNOWN : `${(fraction * 100).toFixed(1)}%`;
}

/** Three digits, in the largest unit that fits. @param {number} value @param {string[]} units */
function inSteps(value, units) {
  let step = 0;
  for (; value >= 999.5 && step < units.length - 1; step++) value /= 1000;
  const whole = value >= 99.95 || (step === 0 && Number.isInteger(value));
  return (whole ? count(value) : value.toFixed(value < 9.995 ? 2 : 1)) + units[step];
}

/** @param {Maybe} weight time is in nanoseconds @param {string} unit */
function amount(weight, unit) {
  if (weight === null) return UNKNOWN;
  if (unit === "seconds") return weight ? inSteps(weight, [" ns", " µs", " ms", " s"]) : "0 s";
  if (unit === "bytes") return inSteps(weight, [" B", " kB", " MB", " GB", " TB"]);
  if (unit === "percent") return percent(weight / 100);
  if (weight >= 1000 && weight < 1e6) return count(weight);
  return inSteps(weight, ["", "k", "M", "G", "T"]);
}

/** @param {Maybe} weight @param {string} unit */
function amountWithUnit(weight, unit) {
  const named = ["seconds", "bytes", "percent", "count"].includes(unit);
  return amount(weight, unit) + (named ? "" : ` ${unit}`);
}

/** @param {number} change @param {string} size the change without its sign */
function signed(change, size) {
  return (change > 0 ? "+" : change < 0 ? "−" : "") + size;
}

/** Bounds that print alike are as good as exact to a reader. @param {Cost} cost */
function certaintyOf(cost) {
  const meet = cost.certainty === "bounded" && percent(cost.low) === percent(cost.high);
  return meet ? "exact" : cost.certainty;
}

/** A lower bound is rounded down, so that it stays true. @param {number} fraction */
function atLeast(fraction) {
  return percent(Math.floor(fraction * 1000 + 1e-6) / 1000);
}

/** @param {Cost} cost */
function briefCost(cost) {
  const certainty = certaintyOf(cost);
  if (certainty === "at-least") return AT_LEAST + atLeast(cost.low);
  return (certainty === "exact" ? "" : ABOUT) + percent(cost.share);
}

/** @param {Cost} cost */
function certaintyInWords(cost) {
  switch (certaintyOf(cost)) {
    case "exact":
      return "exact";
    case "bounded":
      return `between ${percent(cost.low)} and ${percent(cost.high)}`;
    case "at-least":
      return "a lower bound";
    default:
      return "an estimate";
  }
}
