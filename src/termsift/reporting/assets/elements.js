// Builds elements. Strings only ever become text nodes, so no label, term or passage is read as markup.
"use strict";

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(id, ...children) {
  byId(id).replaceChildren();
  filled(byId(id), {}, children);
}

// Text that runs right to left must not reorder its neighbours.
const isolated = (text) => html("bdi", {}, text);
const note = (...children) => html("p", { class: "note" }, children);
const fact = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
const button = (click, ...children) => html("button", { click }, children);

const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${(share * 100).toLocaleString("en", { maximumSignificantDigits: 2 + (share >= 0.1) })}%`;
const pointsOf = (points) => points.map((point) => point.map((each) => each.toFixed(1))).join(" ");
