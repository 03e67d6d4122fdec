
"use strict";
let allDetails;
const tones = { MUST: "failed", SHOULD: "warned", MAY: "skipped" };

// Text only ever becomes a text node, with what could disguise it spelt out.
const visible = (text) =>
  text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat(2)) {
    if (child !== null && child !== false) made.append(typeof child === "string" ? visible(child) : child);
  }
  return made;
}

const code = (text) => element("code", "", text);
const fact = (name, value, className = "") => [element("dt", className, name), element("dd", className, value)];

function prose(text) {
  const pieces = text.split("`");
  return pieces.length % 2 ? pieces.map((piece, at) => (at % 2 ? code(piece) : piece)) : [text];
}

function violation({ level, summary, requirements, field, expected, actual, place, step, output }) {
  const cited = requirements.map((each) =>
    fact(each.id, [`${each.level}: `, ...prose(each.text), " ", element("small", "", each.basis)]),
  );
  const quoted = Object.entries({ field, expected, actual }).filter(([, text]) => text !== null);
  const facts = [...cited, ...quoted.map(([name, text]) => fact(name, code(text)))];
  facts.push(fact("step", [code(step), " ", element("small", "", place)]));
  if (output.length) facts.push(fact("output", element("pre", "", output.join("\n"))));
  return element("div", `violation ${tones[level]}`, element("b", "", prose(summary)), element("dl", "facts", facts));
}

function leaves(value, path = "") {
  const entries = value !== null && typeof value === "object" ? Object.entries(value) : [];
  if (!entries.length) return [[path, JSON.stringify(value)]];
  const below = (key) => (Array.isArray(value) ? `${path}[${key}]` : path ? `${path}.${key}` : key);
  return entries.flatMap(([key, inner]) => leaves(inner, below(key)));
}

function hexDump(hex, length, marks) {
  const bytes = hex.match(/../g) ?? [];
  const width = matchMedia("(max-width: 40rem)").matches ? 8 : 16;
  const marked = (at, text) => (marks.some(({ start, end }) => at >= start && at < end) ? element("mark", "", text) : text);
  const letter = (byte) => {
    const number = parseInt(byte, 16);
    return byte === "**" ? "*" : number >= 32 && number < 127 ? String.fromCharCode(number) : ".";
  };
  const dump = element("pre", "");
  for (let start = 0; start < bytes.length; start += width) {
    const row = bytes.slice(start, start + width);
    dump.append(`${start.toString(16).padStart(4, "0")}  `, ...row.flatMap((byte, at) => [marked(start + at, byte), " "]));
    dump.append(" ".repeat(3 * (width - row.length) + 1), ...row.map((byte, at) => marked(start + at, letter(byte))), "\n");
  }
  if (length > bytes.length) dump.append(`… ${length} bytes in all`);
  dump.normalize();
  return dump;
}

function message(decoded, hex, length, marks) {
  const isMarked = (path) => marks.some(({ field }) => field && `${path}.`.replaceAll("[", ".[").startsWith(`${field}.`.replaceAll("[", ".[")));
  const fields = decoded === null ? [fact("not decoded", "")] : leaves(decoded).map(([path, text]) => fact(path, text, isMarked(path) ? "marked" : ""));
  return element("div", "message", element("dl", "facts", fields), length > 0 && hexDump(hex, length, marks));
}

function caption(decoded, length) {
  if (decoded === null) return [`${length} bytes`, ""];
  const { type, op, method, path, status, headers, ...rest } = decoded;
  const name = [method, path, status, type, op].filter((part) => part !== undefined).join(" ");
  return [name, leaves(rest).map(([key, text]) => (key ? `${key}=${text}` : "")).join(" ").slice(0, 200)];
}

function event(role, [at, actor, endpoint, from, note, decoded, hex, length, marks], hasEndpoints) {
  const time = element("time", "", `${at < 100 ? at.toFixed(1) : Math.round(at)} ms`);
  const who = [actor, hasEndpoints && endpoint].filter(Boolean).map((part) => `${part}: `).join("");
  if (note !== null) return element("div", "note", time, element("span", "between", who + note));
  const [name, rest] = caption(decoded, length);
  const way = from === role ? "out" : "in";
  const label = element("span", "", who, element("b", "", name), " ", element("small", "", rest));
  const arrow = element("span", `arrow ${way} ${endpoint ? "" : "adapter"} ${marks.length ? "failed" : ""}`, label);
  arrow.title = from === role ? `from the ${role}` : `to the ${role}`;
  const row = element("details", "event", element("summary", "", time, element("span", "between", arrow)));
  row.fill = () => row.append(message(decoded, hex, length, marks));
  row.open = marks.length > 0;
  return row;
}

function diagram(role, events) {
  const hasEndpoints = new Set(events.map((each) => each[2]).filter(Boolean)).size > 1;
  const lanes = element("div", "lanes", element("span", ""), element("div", "", element("b", "", "netconform"), element("b", "", role)));
  return element("div", "diagram", lanes, events.map((each) => event(role, each, hasEndpoints)));
}

function fillCase(row) {
  allDetails ??= JSON.parse(document.getElementById("details").textContent);
  const { role, violations, skipped, notes, known, outcomes, rerun, events } = allDetails[row.dataset.place];
  const link = element("a", "", "Link to this case");
  link.href = `#${row.id}`;
  const facts = [
    skipped !== null && fact("skipped", prose(skipped)),
    known !== null && fact("known", known || "It is in the baseline."),
    outcomes.length > 0 && fact("each run", outcomes.join(", ")),
    ...notes.map((note) => fact("note", note)),
    rerun !== null && fact("rerun", code(rerun)),
  ];
  row.append(element("div", "", violations.map(violation), events.length > 0 && diagram(role, events), element("dl", "facts", facts), link));
}

// The event does not bubble, so it is caught on its way down.
document.addEventListener("toggle", ({ target }) => {
  if (!target.open || target.children.length > 1) return;
  if (target.fill) target.fill();
  else if (target.matches(".case")) fillCase(target);
}, true);

const search = document.getElementById("search");
const boxes = [...document.querySelectorAll("search [type=checkbox]")];
let items;

function filter() {
  items ??= [...document.querySelectorAll(".item")].map((item) => [item, (item.querySelector(".case > summary") ?? item).textContent.toLowerCase() + item.id.toLowerCase()]);
  const words = search.value.toLowerCase().split(/\s+/);
  const outcomes = boxes.filter((box) => box.checked).map((box) => box.value);
  for (const [item, text] of items) {
    item.hidden = !outcomes.includes(item.dataset.outcome) || !words.every((word) => text.includes(word));
  }
  for (const group of document.querySelectorAll(".group")) group.hidden = !group.querySelector(".item:not([hidden])");
  const count = (selector) => document.querySelectorAll(`${selector}.item:not([hidden])`).length;
  document.getElementById("shown").value = `${count("tr")} requirements and ${count(".case")} cases shown`;
}

function openLinked() {
  const row = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!row?.matches(".case")) return;
  if (row.hidden) {
    search.value = "";
    boxes.forEach((box) => (box.checked = true));
    filter();
  }
  row.open = true;
  row.firstElementChild.focus();
  row.scrollIntoView();
}

document.querySelector("search").addEventListener("input", filter);
addEventListener("hashchange", openLinked);
addEventListener("keydown", (press) => {
  if (press.key !== "/" || press.target === search) return;
  press.preventDefault();
  search.focus();
});
openLinked();
