drawTotals();
startExplorer();
drawGiveaways();
drawClasses();
if (report.evaluation) drawEvaluation(report.evaluation);
if (report.sweep) drawSweep(report.sweep);

const headings = [...document.querySelectorAll("section:not([hidden]) > h2")].slice(1);
show("sections", headings.map((heading, index) => html("a", { href: `#${(heading.id = `section-${index}`)}` }, heading.textContent)));
