// Elements and words. Strings become text nodes, so nothing from a node is ever parsed as markup.

export const MISSING = "–";
export const byId = (id) => document.getElementById(id);

export function element(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  made.append(...children.filter(Boolean));
  return made;
}

// Leaves alone what has not changed, so that selections and focus outlive an update.
export function fill(parent, ...children) {
  const wanted = children.filter(Boolean).map((c) => (c instanceof Node ? c : new Text(c)));
  wanted.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old instanceof Element && old.tagName === child.tagName) become(old, child);
    else old.replaceWith(child);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function become(old, wanted) {
  for (const name of old.getAttributeNames()) if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  fill(old, ...wanted.childNodes);
}

export function withAttributes(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) if (value != null) made.setAttribute(name, value);
  return made;
}

export const hasBme280 = (node) => (node.sensor ? node.sensor !== "none" : node.bme280);

export function number(value, places = 0, unit = "") {
  if (value == null) return MISSING;
  const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
  return value.toLocaleString("en", { ...digits, useGrouping: !places }) + (unit && `\u00a0${unit}`);
}

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const milliseconds = (us) => number(us == null ? null : us / 1000, 1, "ms");

export function duration(seconds) {
  const units = [["days", 86400], ["h", 3600], ["min", 60]];
  const [unit, length] = units.find(([, s]) => seconds >= 2 * s) ?? ["s", 1];
  return number(Math.floor(Math.max(seconds, 0) / length), 0, unit);
}

export const ago = (at, now) => (at == null ? "never" : `${duration((now - at) / 1e6)} ago`);

const NAMES = new Map(Object.entries({
  mqtt: "MQTT", http: "HTTP", x25519: "X25519", p521: "P-521", "x25519-mlkem768": "X25519+ML-KEM",
  chacha20: "ChaCha20",
  aes128: "AES-128", aes192: "AES-192", aes256: "AES-256",
}));

// Two lines: how frames travel, and what seals them.
export function suite({ profile, transport, agreement, curve, cipher, deep_sleep }) {
  const line = (...words) => words.filter(Boolean).map((word) => NAMES.get(word) ?? word).join(" · ");
  if (profile === "plain") return [line(profile, transport), "no cryptography"];
  return [line(profile !== "sealed" && profile, transport, agreement, deep_sleep && "sleeps"), line(curve, cipher)];
}

const RUNTIMES = new Map([
  ["emulated", "emulated chip"], ["modelled", "emulated chip, modelled times"], ["host", "on a computer"],
]);
const SENSORS = new Map([["simulated", "simulated sensor"], ["replay", "replayed readings"]]);

// What sets these figures apart from those of a sealed board and its sensor.
export function marks(...sources) {
  const forgeable = sources.some(({ profile }) => profile && profile !== "sealed");
  const words = new Set(sources.flatMap((s) => [RUNTIMES.get(s.runtime), SENSORS.get(s.sensor)]));
  return [
    forgeable && element("span.mark.bad", "unauthenticated"),
    ...[...words].filter(Boolean).map((word) => element("span.mark", word)),
  ];
}
