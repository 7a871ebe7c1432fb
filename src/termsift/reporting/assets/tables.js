// Tables that sort, and that are one stop for Tab however many rows they have.

// Tab reaches one of the part's buttons, and the arrow keys the others.
function withArrowKeys(part) {
  const buttons = (within = part) => [...within.querySelectorAll("button")];
  const makeStop = (stop) => buttons().forEach((each) => (each.tabIndex = each === stop ? 0 : -1));
  makeStop(part.querySelector(".chosen button") ?? part.querySelector("button"));
  const keydown = (event) => {
    const [all, row] = [buttons(), event.target.closest("tr")];
    const beside = (step) => all[all.indexOf(event.target) + step];
    const next = {
      ArrowLeft: beside(-1), ArrowRight: beside(1), Home: all[0], End: all.at(-1),
      ArrowUp: row.previousSibling?.querySelector("button"), ArrowDown: row.nextSibling?.querySelector("button"),
    }[event.key];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
  };
  return filled(part, { keydown, focusin: (event) => makeStop(event.target) }, []);
}

// A column has a title, the `value` to sort by, and perhaps a `cell` to show it. `order` is kept by the caller.
function sortableTable(columns, items, order = {}, classOf = () => undefined) {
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
    const line = (item) => html("tr", { class: classOf(item) }, columns.map((column) => cell(item, column)));
    table.replaceChildren(
      withArrowKeys(html("thead", {}, html("tr", {}, columns.map(heading)))),
      withArrowKeys(html("tbody", {}, sorted.map(line))),
    );
  };
  draw();
  return table;
}

const barOf = (share) => html("div", { class: "bar", style: { width: `${100 * share}%` } });
