// The totals, the nodes, a running experiment and the rejected frames.

import { showControls } from "./controls.js";
import {
  ago, byId, count, duration, element, fill, hasBme280, marks, milliseconds, number, suite,
} from "./text.js";

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const tone = (state) => ({ reporting: "good", revoked: "idle", "never seen": "idle" })[state] ?? "bad";

export function showHome(home) {
  const nodes = sum(Object.values(home.states));
  const total = (value, words) => element("span", element("b", number(value)), ` ${words}`);
  fill(
    byId("totals"),
    total(home.states.reporting ?? 0, `of ${count(nodes, "node")} reporting`),
    total(home.stored, "stored"),
    total(home.lost, "lost"),
    total(sum(home.rejected.map((row) => row.frames)), "rejected"),
  );
  const none = nodes ? "No node matches." : `No nodes yet. Enrol one with “sealmote node add NAME ${home.home_flag}”.`;
  fill(byId("nodes"), ...home.nodes.map((node) => card(node, home)), !home.nodes.length && none);
  byId("finder").hidden = home.pages === 1 && !byId("find").value;
  fill(byId("page"), `${home.page + 1} of ${home.pages}`);
  byId("previous").disabled = home.page === 0;
  byId("next").disabled = home.page + 1 === home.pages;
  byId("chosen").hidden = !home.chosen;
  if (home.chosen) showChosen(home.chosen, home);
  showExperiment(home.experiment);
  showRejected(home.rejected, home.now);
}

function showChosen(node, home) {
  const isNew = node.last_contact_at == null;
  const command = (words) => element("code", `sealmote ${words} ${node.node} ${home.home_flag}`);
  byId("next-step").hidden = !isNew;
  for (const id of ["facts", "spans", "charts", "method"]) byId(id).hidden = isNew;
  const steps = node.state === "never seen"
    ? ["It has not reported yet. Put it on a board with ", command("flash"), ", or try it on this computer with ", command("node run"), "."]
    : ["It has no key that works. Give it one with ", command("node add"), "."];
  fill(byId("next-step"), ...steps);
  showFacts(node, home.now);
  showControls(node, home);
}

function stateInWords(node, now) {
  if (node.state === "reporting") return ago(node.last_contact_at, now);
  return node.state === "silent" ? `silent for ${duration((now - node.last_contact_at) / 1e6)}` : node.state;
}

function updateMark({ state }) {
  if (!state || state === "current") return null;
  const words = { waiting: "update waiting", "on trial": "update on trial", "gone back": "update gone back" };
  return element(state === "gone back" ? "span.mark.bad" : "span.mark", words[state] ?? state);
}

function card(node, home) {
  const states = node.declared.filter(({ kind }) => kind !== "button");
  const made = element(
    `button.node.${tone(node.state)}`,
    element("span.title", element("b", node.label ?? node.node), element("span.state", stateInWords(node, home.now))),
    hasBme280(node) && element(
      "span.values",
      element("span.temperature", number(node.temperature_c, 1), element("small", " °C")),
      element("span.others", element("span", number(node.humidity_pct, 1, "%")), element("span", number(node.pressure_hpa, 1, "hPa"))),
    ),
    states.length > 0 && element("span.own", ...states.map(({ name, shown }) => element("span", `${name} `, element("b", shown)))),
    element("span.suite.note", ...suite(node).map((words) => element("span", words))),
    element(
      "span.marks",
      ...marks(node),
      updateMark(node.update),
      node.lost > 0 && element("span.mark.bad", `${number(node.lost)} lost`),
    ),
  );
  made.value = node.node;
  made.setAttribute("aria-pressed", node.node === home.chosen?.node);
  return made;
}

function showFacts(node, now) {
  const bound = node.transport_bound_us == null ? "" : ` ± ${milliseconds(node.transport_bound_us)}`;
  const facts = {
    "Last contact": ago(node.last_contact_at, now),
    "Round trip": milliseconds(node.round_trip_us),
    "One way": bound ? number(node.transport_us / 1000, 1) + bound : milliseconds(node.transport_us),
    Stored: number(node.stored),
    Lost: number(node.lost),
    Backlog: number(node.held),
    Rejected: number(sum(Object.values(node.rejected))),
    Signal: number(node.signal_dbm, 0, "dBm"),
    ...(node.dew_point_c != null && { "Dew point": number(node.dew_point_c, 1, "°C") }),
    ...(node.sea_level_pressure_hpa != null && { "At sea level": number(node.sea_level_pressure_hpa, 1, "hPa") }),
    "Boot cause": node.started ?? number(null),
    Update: node.update.words ?? number(null),
  };
  fill(byId("name"), node.label ? `${node.label} (${node.node})` : node.node);
  const pairs = Object.entries(facts);
  fill(byId("facts"), ...pairs.map(([name, value]) => element("div", element("dt", name), element("dd", value))));
}

function showExperiment(state) {
  byId("experiment").hidden = !state;
  if (!state) return;
  const rows = state.nodes.map((node) => {
    const bar = Object.assign(element("progress"), { max: node.trials || 1, value: node.done });
    bar.setAttribute("aria-label", `Trials of ${node.node}`);
    const words = [
      `${node.done} of ${count(node.trials, "trial")}`,
      node.cell ? `block ${node.block}: ${suite(node.cell).join(" · ")}` : node.block && "waiting",
      node.lost && `${number(node.lost)} lost`,
      node.interrupted && `${node.interrupted} interrupted`,
      ...node.refused.map((cause) => `refused: ${cause}`),
    ];
    return element("div.trial", element("b", node.node), bar, element("span.note", words.filter(Boolean).join(", ")));
  });
  const left = element("span.note", `${duration(state.seconds_left)} of trials left`);
  fill(byId("experiment"), element("div.heading", element("h2", `Experiment ${state.experiment}`), left), ...rows);
}

function showRejected(rows, now) {
  const shown = rows.map((row) => element(
    "div.rejection",
    element("b", number(row.frames)),
    element("span", `The frame ${row.words}. `, element("code", row.cause)),
    element("span.note", `last ${ago(row.last_at, now)}${row.node && `, as ${row.node}`}`),
  ));
  const none = "None. A frame that is forged, altered or replayed is counted here, and never stored.";
  fill(byId("rejected"), ...shown, !rows.length && element("p.note", none));
}
