drawTotals();
startExplorer();
drawGiveaways();
drawClasses();
if (report.evaluation) drawEvaluation(report.evaluation);
if (report.sweep) drawSweep(report.sweep);
