// What the viewer has chosen, and the loop that keeps the page up to date while it is in view.

import { canDraw, showCharts } from "./charts.js";
import { onOrder } from "./controls.js";
import { showFrames } from "./frames.js";
import { showHome } from "./home.js";
import { byId, fill, marks } from "./text.js";

const REFRESH_MS = 1000;
const PATIENCE_MS = 20_000;
const REFUSAL_MS = 6000;
const CHART_MS = { least: 2000, most: 60_000 };
const spanButtons = [...byId("spans").children];
const darkSystem = matchMedia("(prefers-color-scheme: dark)");

function linked() {
  const link = new URLSearchParams(location.hash.slice(1));
  return { node: link.get("node") ?? "", span: spanButtons.find((button) => button.value === link.get("span"))?.value ?? "hour" };
}

const view = { ...linked(), page: 0, paused: false };
let drawn = { dueAt: 0, sources: [] };
let timer, updating;
let refusal = { until: 0 };

async function ask(path, signal, options) {
  // location.origin has no password in it, which fetch would refuse.
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  let response;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) });
  } catch {
    throw new Error("Sealmote does not answer, so these figures are old. Trying again…");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function show(signal) {
  const query = new URLSearchParams({ node: view.node, page: view.page, find: byId("find").value.trim() });
  const home = await ask(`home?${query}`, signal);
  view.page = home.page;
  showHome(home);
  showProblem(performance.now() < refusal.until ? refusal.words : home.problem);
  const node = home.chosen;
  if (!node) return;
  showFrames(await ask(`nodes/${node.node}/frames`, signal), node);
  if (canDraw() && node.last_contact_at != null && (node.node !== drawn.node || performance.now() >= drawn.dueAt)) {
    const history = await ask(`nodes/${node.node}/${view.span}`, signal);
    const redraw = () => showCharts(history, node, view.span);
    redraw();
    const waitMs = Math.min(Math.max(history.step_s * 1000, CHART_MS.least), CHART_MS.most);
    const profiles = Object.keys(history.series).map((profile) => ({ profile }));
    drawn = { node: node.node, redraw, dueAt: performance.now() + waitMs, sources: [...history.sources, ...profiles] };
  }
  fill(byId("marks"), ...marks(node, ...drawn.sources));
}

function showProblem(words) {
  byId("problem").hidden = !words;
  fill(byId("problem"), words);
}

async function update() {
  clearTimeout(timer);
  updating?.abort();
  const { signal } = (updating = new AbortController());
  try {
    await show(signal);
  } catch (error) {
    if (!signal.aborted) showProblem(error.message);
  }
  if (!signal.aborted && !view.paused && !document.hidden) timer = setTimeout(update, REFRESH_MS);
}

function setPaused(paused) {
  view.paused = paused;
  fill(byId("pause"), paused ? "Resume" : "Pause");
  byId("paused").hidden = !paused;
}

// What is newly chosen has no held frames, so choosing ends a pause.
function choose(changes) {
  Object.assign(view, changes);
  setPaused(false);
  window.history.replaceState(null, "", `#${new URLSearchParams({ node: view.node, span: view.span })}`);
  for (const button of spanButtons) button.setAttribute("aria-pressed", button.value === view.span);
  drawn.dueAt = 0;
  update();
}

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (darkSystem.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  fill(byId("theme"), theme === "dark" ? "Light" : "Dark");
  drawn.redraw?.();
}

byId("nodes").onclick = ({ target }) => {
  const card = target.closest("button");
  if (!card) return;
  choose({ node: card.value });
  byId("facts").scrollIntoView({ block: "nearest", behavior: "smooth" });
};
for (const button of spanButtons) button.onclick = () => choose({ span: button.value });
byId("find").oninput = () => choose({ page: 0 });
byId("previous").onclick = () => choose({ page: view.page - 1 });
byId("next").onclick = () => choose({ page: view.page + 1 });
byId("pause").onclick = () => {
  setPaused(!view.paused);
  if (!view.paused) return update();
  clearTimeout(timer);
  updating.abort();
};
byId("theme").onclick = () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
};
darkSystem.onchange = applyTheme;
document.onvisibilitychange = () => !document.hidden && !view.paused && update();
window.onhashchange = () => choose(linked());
onOrder(async (node, name, value) => {
  try {
    const request = { method: "POST", headers: { "X-Sealmote": "order" } };
    await ask(`nodes/${node}/orders?${new URLSearchParams({ name, value })}`, new AbortController().signal, request);
  } catch (error) {
    refusal = { words: error.message, until: performance.now() + REFUSAL_MS };
  }
  choose({});
});
applyTheme();
choose({});
