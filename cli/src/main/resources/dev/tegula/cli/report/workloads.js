const results = data.results.filter(result => !result.notApplicable);
const stores = [...new Set(results.map(result => result.name.store))];
const workloads = [...new Set(results.map(result => result.name.workload))];
const colourOf = store => palette[stores.indexOf(store) % palette.length];

/** Adds a chart for each workload that has the figure, or one for them all if there is one store. */
function section(title, note, figure, options) {
  const rows = results.filter(result => figure(result) != null);
  const together = stores.length === 1 && options !== overTime;
  const groups = (together ? [stores[0]] : workloads)
    .map(name => [name, together ? rows : rows.filter(row => row.name.workload === name)])
    .filter(([, group]) => group.length > 0);
  if (groups.length === 0) return;
  add(document.body, "h2", title);
  add(document.body, "p", note);
  const grid = add(document.body, "div");
  grid.className = "charts";
  for (const [name, group] of groups) {
    const labels = group.map(row => together ? row.name.workload : row.name.store);
    draw(grid, name, options(group, labels, figure));
  }
}

function bars(group, labels, figure) {
  return {
    height: 75 + 26 * group.length,
    xAxis: {type: "value", axisLabel: {formatter: short, hideOverlap: true}},
    yAxis: {type: "category", data: labels, inverse: true},
    series: [{
      type: "bar",
      label: {show: true, position: "right", formatter: point => short(point.value)},
      data: group.map(row => ({value: figure(row), itemStyle: {color: colourOf(row.name.store)}})),
    }],
  };
}

function percentiles(group, labels) {
  return {
    height: 110 + 26 * group.length,
    legend: {bottom: 0},
    xAxis: {type: "log", axisLabel: {formatter: short}},
    yAxis: {type: "category", data: labels, inverse: true, splitLine: {show: true}},
    series: ["p50", "p99", "p99.9"].map((name, index) => ({
      name,
      type: "scatter",
      symbol: ["circle", "diamond", "triangle"][index],
      color: ["#aaa", "#666", "#000"][index],
      data: group.map(row => [row.p50Micros, row.p99Micros, row.p999Micros][index]),
    })),
  };
}

function overTime(group) {
  return {
    height: 260,
    legend: {bottom: 0, type: "scroll"},
    xAxis: {type: "value", name: "s"},
    yAxis: {type: "value", axisLabel: {formatter: short}},
    series: group.map(row => ({
      name: row.name.store, type: "line", showSymbol: false, color: colourOf(row.name.store),
      data: row.timeline.map(sample => [sample.seconds, sample.throughput]),
    })),
  };
}

section("Throughput", "Operations a second.", row => row.throughput, bars);
section("Latency", "Microseconds, on a logarithmic scale.", row => row.p50Micros, percentiles);
section("Slowest put", "Milliseconds.", row => row.slowestPutMillis, bars);
section("Write amplification", "Bytes written to storage for each user byte.", row => row.writeAmplification, bars);
section("Read amplification", "Tables searched for each get.", row => row.readAmplification, bars);
section("Space amplification", "Bytes on disk for each byte of the records.", row => row.spaceAmplification, bars);
section("Peak space", "The most bytes on disk for each byte of the records.", row => row.peakSpaceAmplification, bars);
section("Zone utilisation", "The live percentage of the zones in use.",
  row => row.zoneUtilisation == null ? null : 100 * row.zoneUtilisation, bars);
section("Throughput over time", "Operations a second, for workloads that ran long enough.", row => row.timeline[2], overTime);
