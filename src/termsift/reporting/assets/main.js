drawTotals();
if (report.trends) drawTrends(report.trends);
drawGiveaways();
drawClasses();
if (report.evaluation) drawEvaluation(report.evaluation);
if (report.sweep) drawSweep(report.sweep);

// They are buttons, since a link would take the view out of the address.
const headings = [...document.querySelectorAll("section:not([hidden]) > h2")];
show("sections", headings.map((heading) => button(() => heading.scrollIntoView(), heading.textContent)));
// It comes last, as the plot measures its room, and by now the page has any scroll bar.
startExplorer();
if (report.trends && location.hash) byId("explorer").scrollIntoView();
