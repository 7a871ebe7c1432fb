// What the explorer shows is in the page's address, so that a view can be linked, reloaded and gone back to.

function viewInAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const named = (name) => report.classes.find((group) => group.name === name);
  return {
    group: named(address.get("class")) ?? named(report.trends?.periods.at(-1)) ?? report.classes[0],
    measure: report.measures.find((name) => name === address.get("measure")) ?? report.measure,
    search: address.get("search") ?? "",
    term: address.get("term"),
  };
}

// A step is one that Back undoes.
function writeAddress({ group, measure, search, term }, isStep) {
  const address = `#${new URLSearchParams(Object.entries({ class: group.name, measure, search, term }).filter(([, value]) => value))}`;
  try {
    if (address !== location.hash) history[isStep ? "pushState" : "replaceState"](null, "", address);
  } catch {
    // In a notebook's frame the page has no address of its own.
  }
}
