/** Measurements are in colour, and the paper's own numbers in grey. */
function chartOf({kind, categories, series}) {
  const lines = kind.endsWith("LINES");
  const stacked = kind === "STACKED_BARS";
  return {
    height: 290,
    legend: {bottom: 0, type: "scroll"},
    xAxis: {type: "category", data: categories, axisLabel: {interval: 0, fontSize: 11, lineHeight: 13, width: 480 / categories.length, overflow: "break"}},
    yAxis: {type: kind === "LOGARITHMIC_LINES" ? "log" : "value", axisLabel: {formatter: short}},
    series: series.map(({name, fromPaper, values}, index) => ({
      name,
      data: values,
      type: !lines ? "bar" : fromPaper ? "scatter" : "line",
      stack: stacked ? "all" : undefined,
      color: fromPaper ? "#444" : palette[index % palette.length],
      symbol: fromPaper ? "diamond" : "circle",
      symbolSize: fromPaper ? 11 : 6,
      label: {
        show: fromPaper || (!stacked && index === 0),
        position: fromPaper && lines ? "right" : "top",
        formatter: point => short(point.value),
      },
    })),
  };
}

for (const {paper, conditions, figures} of data.results) {
  const section = add(document.body, "section");
  add(section, "h2", paper);
  add(section, "p", conditions);
  const grid = add(section, "div");
  grid.className = "charts";
  figures.forEach(figure => draw(grid, figure.title, chartOf(figure)));
}
