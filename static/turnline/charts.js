// Draws the figures that a page carries, in the current theme.
const PLOT = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false, responsive: true };
const DARK_COLOURS = JSON.parse(document.getElementById("dark-colours").textContent);

function themed(figure) {
  const swap = (name, value) => (/color$/.test(name) ? (Array.isArray(value) ? value.map(darker) : darker(value)) : value);
  const darker = (colour) => DARK_COLOURS[colour] ?? colour;
  return isDark() ? JSON.parse(JSON.stringify(figure), swap) : figure;
}

async function drawFigures() {
  for (const element of document.querySelectorAll("[data-figure]")) {
    const first = !element.source;
    element.source ??= element.firstElementChild.textContent;
    const { data, layout } = themed(JSON.parse(element.source));
    await Plotly.react(element, data, layout, PLOT);
    // A point can carry the address of what lies behind it.
    if (first) element.on("plotly_click", ({ points }) => points[0].customdata && location.assign(points[0].customdata));
  }
}

document.addEventListener("turnline:theme", drawFigures);
