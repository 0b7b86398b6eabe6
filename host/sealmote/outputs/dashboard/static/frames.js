// Each frame's bytes at the broker, beside what the observer made of it.

import { byId, count, element, fill, hasBme280, marks, number } from "./text.js";

const MEANINGS = {
  HELLO: "A request for a new session. It carries no reading.",
  WELCOME: "The answer that completes a handshake.",
  ACK: "The answer to the DATA before it. If its seal holds, the node may forget what it sent.",
  PROMPT: "It asks the node to get in touch, since an order is waiting. It carries nothing.",
};

export function showFrames(answer, node) {
  const waiting = answer.listening ? `Waiting for the next frame of ${node.node}…` : "Connecting to the broker…";
  const rows = answer.frames.map((frame) => element("div.sides.frame", seen(frame), read(frame, node)));
  fill(byId("frames"), ...rows, !(rows.length && answer.listening) && element("p.note", waiting));
  const safety = node.profile === "sealed"
    ? "Anyone at the broker learns who talks, when and how much. Only the header, in bold, and a "
      + "handshake’s public keys can be read there. The observer has the node’s key, and the broker has none."
    : `This node uses the ${node.profile} profile, so anyone at the broker could forge its readings`
      + (node.profile === "plain" ? ", and read them." : ".");
  fill(byId("wire-note"), `These are the real bytes, from a subscription like any other. ${safety}`);
}

function seen(frame) {
  const bytes = frame.hex.match(/../g) ?? [];
  const body = frame.kind === "classic"
    ? bytes.map((b) => String.fromCharCode(parseInt(b, 16))).join("").replace(/[^ -~]/g, "·")
    : bytes.slice(frame.header_bytes).join(" ");
  const time = new Date(frame.at / 1000).toLocaleTimeString([], { hourCycle: "h23" });
  return element(
    "div",
    element("div.note", element("code.topic", frame.topic), ` ${time}, ${count(frame.bytes, "byte")}`),
    element(
      "code.bytes",
      element("b", bytes.slice(0, frame.header_bytes).join(" ")),
      ` ${body}`,
      frame.bytes > bytes.length && " …",
    ),
  );
}

function read({ kind, read: stored, rejected, order, unasked }, node) {
  const label = element("span.kind", kind ?? "junk");
  if (rejected) return element("div.fault", label, `Rejected: it ${rejected}.`);
  if (order) return element("div", element("div.note", label, "It carries a sealed order"), element("div.opened", element("b", order)));
  if (unasked) return element("div.note", label, "It answers no DATA that was seen here. The node drops it unless its seal holds.");
  if (!stored) return element("div.note", label, MEANINGS[kind] ?? "No new reading is stored from it.");
  const values = !hasBme280(node) ? [] : [
    number(stored.temperature_c, 2, "°C"), number(stored.humidity_pct, 1, "%"), number(stored.pressure_hpa, 2, "hPa"),
  ];
  return element(
    "div",
    element("div.note", label, `Reading ${stored.seq}`, stored.readings > 1 && `, and ${stored.readings - 1} before it`),
    element("div.opened", ...[...values, ...stored.declared].map((value) => element("b", value))),
    element("div.marks", ...marks({ profile: stored.profile, sensor: node.sensor })),
  );
}
