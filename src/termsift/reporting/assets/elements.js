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

// A column has a title, the `value` to sort by, and perhaps a `cell` to show it. `order` is kept by the caller.
function sortableTable(columns, items, order, classOf = () => undefined) {
  const table = html("table", {});
  const draw = () => {
    const by = columns[order.column];
    const compare = (one, other) => (one < other ? -1 : one > other ? 1 : 0) * (order.descending ? -1 : 1);
    const sorted = by ? [...items].sort((one, other) => compare(by.value(one), by.value(other))) : items;
    const kind = (column) => (column.text ? undefined : "number");
    const heading = (column, index) => {
      const sort = () => {
        order.descending = order.column === index ? !order.descending : !column.text;
        order.column = index;
        draw();
        table.querySelectorAll("th button")[index].focus();
      };
      const direction = column === by ? (order.descending ? "descending" : "ascending") : undefined;
      return html("th", { class: kind(column), "aria-sort": direction, title: column.hint }, button(sort, column.title));
    };
    const cell = (item, column) => html("td", { class: kind(column) }, column.cell ? column.cell(item) : whole(column.value(item)));
    table.replaceChildren(
      html("thead", {}, html("tr", {}, columns.map(heading))),
      html("tbody", {}, sorted.map((item) => html("tr", { class: classOf(item) }, columns.map((column) => cell(item, column))))),
    );
  };
  draw();
  return table;
}
