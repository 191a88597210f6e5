// `ast` has Vega interpret its expressions, since the content security policy forbids eval.
const options = {
  actions: false,
  ast: true,
  renderer: "svg",
  defaultStyle: false,
  tooltip: { disableDefaultStyle: true },
};

for (const chart of document.querySelectorAll("[data-chart]")) {
  const rows = JSON.parse(chart.closest("[data-rows]").dataset.rows);
  const specification = JSON.parse(chart.dataset.chart);
  specification.datasets = { ...specification.datasets, rows };
  vegaEmbed(chart, specification, options).then(() => chart.classList.add("drawn"));
}
