// What the viewer has chosen, and the loop that keeps the page up to date while it is in view.

import { canDraw, showCharts } from "./charts.js";
import { showFrames } from "./frames.js";
import { showHome } from "./home.js";
import { byId, fill, marks } from "./text.js";

const REFRESH_MS = 1000;
const PATIENCE_MS = 20_000;
const CHART_MS = { least: 2000, most: 60_000 };
const spanButtons = [...byId("spans").children];
const darkSystem = matchMedia("(prefers-color-scheme: dark)");

const linked = new URLSearchParams(location.hash.slice(1));
const view = {
  node: linked.get("node") ?? "",
  span: spanButtons.find((button) => button.value === linked.get("span"))?.value ?? "hour",
  page: 0,
  paused: false,
};
let drawn = { dueAt: 0, sources: [] };
let timer, updating;

async function ask(path, signal) {
  // location.origin has no password in it, which fetch would refuse.
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  let response;
  try {
    response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) });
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
  showProblem(home.problem);
  const node = home.chosen;
  if (!node) return;
  showFrames(await ask(`nodes/${node.node}/frames`, signal), node);
  if (canDraw() && (node.node !== drawn.node || performance.now() >= drawn.dueAt)) {
    const history = await ask(`nodes/${node.node}/${view.span}`, signal);
    showCharts(history, node);
    const waitMs = Math.min(Math.max(history.step_s * 1000, CHART_MS.least), CHART_MS.most);
    const profiles = Object.keys(history.series).map((profile) => ({ profile }));
    drawn = { node: node.node, dueAt: performance.now() + waitMs, sources: [...history.sources, ...profiles] };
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

function choose(changes) {
  Object.assign(view, changes);
  window.history.replaceState(null, "", `#${new URLSearchParams({ node: view.node, span: view.span })}`);
  for (const button of spanButtons) button.setAttribute("aria-pressed", button.value === view.span);
  drawn.dueAt = 0;
  update();
}

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (darkSystem.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  fill(byId("theme"), theme === "dark" ? "Light" : "Dark");
  choose({});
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
  view.paused = !view.paused;
  byId("pause").setAttribute("aria-pressed", view.paused);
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
applyTheme();
