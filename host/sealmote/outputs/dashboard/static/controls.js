// The chosen node's own values. A control shows what the node reported, and never what was asked.

import { byId, duration, element, fill, withAttributes } from "./text.js";

const OUTCOME_SHOWN_US = 60e6;

export function showControls(node, home) {
  byId("declared").dataset.node = node.node;
  const locked = !home.allow_orders && node.declared.some((value) => !value.kind.endsWith("sensor"));
  fill(
    byId("declared"),
    ...node.declared.map((value) => tile(value, home)),
    locked && element("p.note.wide", "To give orders from here, set allow_orders = true under [dashboard]."),
    ...node.app_faults.map((fault) => element("p.fault.wide", fault)),
  );
}

function tile(value, home) {
  const { order } = value;
  const isOpen = order?.expires_in_s != null;
  const isNews = isOpen || (order && order.state !== "done" && home.now - order.queued_at < OUTCOME_SHOWN_US);
  const made = element(
    "form.value",
    element("span.note", value.name),
    value.kind !== "button" && element("b", value.shown),
    ...(home.allow_orders ? controls(value) : []),
    isNews && element(isOpen ? "span.note.wide" : "span.fault.wide", order.words, isOpen && `, for ${duration(order.expires_in_s)} more`),
  );
  return withAttributes(made, { "data-name": value.name });
}

function controls({ kind, name, value, low, high, step }) {
  const button = (words, order, more) => withAttributes(element("button", words), { value: order, "aria-label": `${name}: ${words}`, ...more });
  if (kind === "button") return [button("Press", "press")];
  if (kind === "switch") {
    return [button("On", "on", { "aria-pressed": value === 1 }), button("Off", "off", { "aria-pressed": value === 0 })];
  }
  if (kind !== "number") return [];
  const limits = { type: "number", min: low, max: high, step, required: "", "aria-label": name };
  return [withAttributes(element("input"), limits), button("Set")];
}

// Calls `give(node, name, value)`.
export function onOrder(give) {
  byId("declared").onsubmit = (event) => {
    event.preventDefault();
    const form = event.target;
    give(byId("declared").dataset.node, form.dataset.name, form.querySelector("input")?.value ?? event.submitter.value);
  };
}
