// Draws the figures that a page carries, in the current theme.
const PLOT = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false, responsive: true };
const DARK_COLOURS = JSON.parse(document.getElementById("dark-colours").textContent);

// Plotly takes most of the time that a page needs, so it comes only when the text has been painted.
// An exported file has it already.
const plotlyLoaded = new Promise((resolve) => {
  if (window.Plotly) return resolve();
  const script = Object.assign(document.createElement("script"), { src: document.currentScript.dataset.plotly, onload: resolve });
  script.onerror = () => toast("The charts could not be loaded. Try reloading the page.");
  addEventListener("load", () => requestAnimationFrame(() => setTimeout(() => document.head.append(script))));
});

function themed(figure) {
  const swap = (name, value) => (/color$/.test(name) ? (Array.isArray(value) ? value.map(darker) : darker(value)) : value);
  const darker = (colour) => DARK_COLOURS[colour] ?? colour;
  return isDark() ? JSON.parse(JSON.stringify(figure), swap) : figure;
}

async function drawFigures() {
  await plotlyLoaded;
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
