// A node's history. Plotly reads markup in its labels, so it is given only numbers and our own words.

import { byId, duration, element, fill, hasBme280 } from "./text.js";

// The least range keeps a sensor's noise from looking like weather.
const BME280_CHARTS = [
  { title: "Temperature", unit: "°C", lines: { temperature_c: "" }, leastRange: 1 },
  { title: "Humidity", unit: "%", lines: { humidity_pct: "" }, leastRange: 2 },
  { title: "Pressure", unit: "hPa", lines: { pressure_hpa: "" }, leastRange: 1 },
];
const LINK_CHARTS = [
  { title: "Delay", unit: "ms", lines: { round_trip_ms: "round trip", transport_ms: "one way" }, leastRange: 1, fromZero: true },
  { title: "Time in the backlog", unit: "s", lines: { waited_s: "" }, leastRange: 1, fromZero: true },
  { title: "Signal", unit: "dBm", lines: { signal_dbm: "" }, leastRange: 10 },
];
const SILENT_STEPS = 3;
// By the milliseconds between two ticks
const TIME_LABELS = [
  { dtickrange: [null, 59_000], value: "%H:%M:%S" },
  { dtickrange: [59_000, 86_399_000], value: "%H:%M" },
  { dtickrange: [86_399_000, null], value: "%-d %b" },
];

// It is large, so the rest of the page does not wait for it.
document.head.append(Object.assign(element("script"), {
  src: "plotly.min.js",
  onerror: () => fill(byId("method"), "The chart library did not load. Reload the page."),
}));
export const canDraw = () => "Plotly" in window;

const COLOURS = 6;
let charts = [];

// A declared value's key is its name, a space and its unit. Neither reaches Plotly.
function declaredCharts(history, node) {
  const keys = new Set(Object.values(history.series).flatMap((series) => Object.keys(series.least)));
  return [...keys].filter((key) => key.includes(" ")).map((key) => {
    const [title] = key.split(" ");
    const isState = node.declared.some(({ name, kind }) => name === title && ["binary_sensor", "switch"].includes(kind));
    const isHeld = isState || node.declared.some(({ name, kind }) => name === title && kind === "number");
    return { title, unit: key.slice(title.length + 1), lines: { [key]: "" }, leastRange: 0, isDeclared: true, isState, isHeld };
  });
}

function arrange(wanted) {
  const names = (list) => JSON.stringify(list.map((chart) => [chart.lines, chart.isState]));
  if (names(wanted) === names(charts)) return;
  for (const chart of charts) Plotly.purge(chart.plot);
  byId("charts").replaceChildren();
  (charts = wanted).forEach(addFigure);
}

function addFigure(chart) {
  chart.plot = element("div.plot");
  chart.plot.id = chart.isDeclared ? `declared-${byId("charts").children.length}` : Object.keys(chart.lines)[0];
  const names = Object.values(chart.lines).filter(Boolean);
  const keys = names.map((name, index) => element(`span.key.line-${index}`, name));
  const caption = element("figcaption", element("b", chart.title), chart.unit, ...keys);
  byId("charts").append(element("figure", caption, chart.plot));
}

// Plotly has no time zones, so it gets the local time as if that were UTC.
function localTime(us) {
  const offsetMs = new Date(us / 1000).getTimezoneOffset() * 60_000;
  return new Date(us / 1000 - offsetMs).toISOString().slice(0, -1);
}

// The line breaks where the node was silent. A point with no neighbour gets a dot.
function points(series, key, longestGapUs) {
  const x = [], y = [];
  let lastAt = Infinity;
  series.at.forEach((at, index) => {
    if (series[key]?.[index] == null) return;
    if (at - lastAt > longestGapUs) {
      x.push(localTime(at));
      y.push(null);
    }
    lastAt = at;
    x.push(localTime(at));
    y.push(series[key][index]);
  });
  return { x, y, marker: { size: y.map((_, i) => (y[i - 1] == null && y[i + 1] == null ? 5 : 0)) } };
}

// A step that saw both states is shaded. The line goes on from it in the state that is seen next.
function asStates(series, key) {
  const means = series[key] ?? [];
  const next = (index) => means.slice(index).find((mean) => mean === 0 || mean === 1);
  return { at: series.at, [key]: means.map((mean, index) => (mean > 0 && mean < 1 ? next(index) ?? mean : mean)) };
}

// One closed shape for each point, as wide as its step, so that a lone peak and a gap both show.
function band(series, key, stepS, fillcolor) {
  const x = [], y = [];
  series.at.forEach((at, index) => {
    const least = series.least[key]?.[index], most = series.most[key]?.[index];
    if (least === most) return;
    const [left, right] = [at - stepS * 5e5, at + stepS * 5e5].map(localTime);
    x.push(left, left, right, right, right);
    y.push(least, most, most, least, null);
  });
  return { x, y, mode: "none", fill: "toself", fillcolor, opacity: 0.25, hoverinfo: "skip" };
}

function range(values, { leastRange, fromZero, isState }) {
  if (isState) return [-0.1, 1.1];
  const low = Math.min(...values), high = Math.max(...values);
  if (fromZero) return [-0.04, 1.1].map((share) => share * Math.max(high, leastRange));
  const half = (Math.max(high - low, leastRange) || Math.abs(high) / 10 || 1) * 0.58;
  return [(low + high) / 2 - half, (low + high) / 2 + half];
}

const SPANS_S = { hour: 3600, day: 86_400, week: 7 * 86_400, year: 365 * 86_400 };

export function showCharts(history, node, span) {
  arrange([...declaredCharts(history, node), ...(hasBme280(node) ? BME280_CHARTS : []), ...LINK_CHARTS]);
  const style = getComputedStyle(byId("charts"));
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const apartS = Math.max(history.step_s, node.interval_s);
  charts.forEach((chart, position) => {
    const place = chart.isDeclared ? position % COLOURS : [...BME280_CHARTS, ...LINK_CHARTS].indexOf(chart);
    // The signal is reported once a minute at most, and of older reports only means are kept.
    const longestGapUs = SILENT_STEPS * Math.max(apartS, chart.lines.signal_dbm == null ? 0 : 240) * 1e6;
    const traces = Object.entries(history.series).flatMap(([profile, series]) =>
      Object.entries(chart.lines).map(([key, name], index) => ({
        ...points(chart.isState ? asStates(series, key) : series, key, longestGapUs),
        mode: "lines+markers",
        line: { color: colour(`chart-${index ? 0 : place + 1}`), width: 1.8, shape: chart.isHeld ? "hv" : "linear", dash: profile === "sealed" ? "solid" : "dot" },
        hovertemplate: `${chart.isDeclared ? "%{y}" : `%{y:.2f} ${chart.unit}`} ${name}${profile === "sealed" ? "" : " (unauthenticated)"}<extra></extra>`,
      })));
    // Behind each chart's first line, from the least to the most of each step
    const [banded] = Object.keys(chart.lines);
    for (const series of Object.values(history.series)) {
      traces.unshift(band(series, banded, history.step_s, colour(`chart-${place + 1}`)));
    }
    const values = traces.flatMap((trace) => trace.y).filter((value) => value != null);
    const axis = { fixedrange: true, zeroline: false, gridcolor: colour("rule"), visible: values.length > 0 };
    Plotly.react(chart.plot, values.length ? traces : [], {
      margin: { l: 48, r: 16, t: 4, b: 24, pad: 4 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: style.fontFamily, size: 11, color: colour("quiet") },
      showlegend: false,
      dragmode: false,
      hovermode: "x unified",
      hoverlabel: { bgcolor: colour("panel"), bordercolor: colour("rule"), font: { color: colour("ink") } },
      xaxis: {
        ...axis, type: "date", range: [history.start, history.end].map(localTime), showgrid: false,
        nticks: 4, tickangle: 0, tickformatstops: TIME_LABELS, hoverformat: "%-d %b %Y, %H:%M:%S",
      },
      yaxis: {
        ...axis, nticks: 6, tickformat: "~f", automargin: true, range: values.length ? range(values, chart) : [0, 1],
        ...(chart.isState && { tickvals: [0, 1], ticktext: ["off", "on"] }),
      },
      annotations: values.length ? [] : [{ text: "None reported", showarrow: false, xref: "paper", yref: "paper" }],
    }, { displayModeBar: false, responsive: true });
  });
  const coveredS = (history.end - history.start) / 1e6;
  const unsealed = Object.keys(history.series).some((profile) => profile !== "sealed");
  fill(
    byId("method"),
    coveredS < 0.9 * SPANS_S[span] && `The readings of the last ${span} cover only ${duration(coveredS)}, so that is what is drawn. `,
    node.interval_s > history.step_s
      ? `A point for each reading, about every ${duration(node.interval_s)}.`
      : `A point every ${duration(history.step_s)}: the mean of its readings. Shading runs from the least to the most.`,
    unsealed && " Dotted lines are unauthenticated.",
  );
}
