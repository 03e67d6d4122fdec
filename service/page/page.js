// Shows what the admin API says. A peer's text is only ever set as text.
const SHOWN = 300;
const PERIOD_MS = 400;
const MARKS = { received: "<", junk: "<", sent: ">", lost: "x", finding: "!" };
const byId = (id) => document.getElementById(id);
const drawn = new Map();
let seen = { mock: null, last: 0, cleared: 0 };

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

async function get(path, parameters = {}) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, { headers });
  byId("login").hidden = response.status !== 401;
  if (!response.ok) throw new Error(response.status === 401 ? "needs a token" : (await response.json()).error);
  return response.json();
}

// Only what has changed is redrawn, so that a selection in it lasts.
function draw(id, value, children) {
  const text = JSON.stringify(value);
  if (drawn.get(id) !== text) byId(id).replaceChildren(...children(value));
  drawn.set(id, text);
}

const pretty = (value) => [JSON.stringify(value, null, 2)];
const list = (item) => (items) => [
  ...items.slice(0, SHOWN).map((each) => make("li", "", ...item(each))),
  ...(items.length > SHOWN ? [make("li", "", `and ${items.length - SHOWN} more`)] : []),
];

const finding = ({ level, requirement, field, detail, text, count }) => [
  make("b", level, `${level} ${requirement ?? ""} `),
  field ? `${field}: ${detail}` : detail,
  make("small", "", count > 1 ? ` (${count} times)` : "", make("br", ""), text ?? ""),
];

function entry({ at_ms, connection, event, message, note, hex, length, findings = [] }) {
  const { type, ...fields } = message ?? {};
  const title = type ?? (message?.method ? `${message.method} ${message.path}` : message?.status) ?? event;
  const brief = message ? JSON.stringify(fields).slice(0, 400) : (note ?? findings[0]?.detail ?? `${length} bytes`);
  const summary = make("summary", "", make("small", "", (at_ms / 1000).toFixed(3)), make("small", "", `#${connection}`));
  summary.append(make("b", "", `${MARKS[event] ?? "-"} ${title}`), make("span", "", brief));
  const details = make("details", "", summary, ...findings.map((each) => make("p", "", ...finding(each))));
  details.append(make("pre", "", message ? pretty(message)[0] : brief));
  if (hex) details.append(make("pre", "", `${hex.replace(/(..)/g, "$1 ")}(${length} bytes)`));
  return make("li", findings.length ? "faulty" : event, details);
}

function filter() {
  const wanted = byId("filter").value.toLowerCase();
  for (const row of byId("entries").children) row.hidden = !row.textContent.toLowerCase().includes(wanted);
}

async function refreshEntries(mock) {
  const page = await get("journal", { mock, after: mock === seen.mock ? seen.last : 0, limit: SHOWN });
  const rows = byId("entries");
  if (mock !== seen.mock || page.cleared !== seen.cleared) rows.replaceChildren();
  const missed = page.count + page.forgotten - page.entries.length;
  rows.prepend(...page.entries.map(entry).reverse(), ...(missed ? [make("li", "", `${missed} left out`)] : []));
  while (rows.children.length > SHOWN) rows.lastChild.remove();
  seen = { mock, last: page.last, cleared: page.cleared };
  filter();
}

async function refresh() {
  const mocks = await get("mocks");
  const own = mocks.find(({ name }) => name === byId("mock").value) ?? mocks[0];
  draw("mock", mocks.map(({ name }) => name), (names) => names.map((name) => new Option(name, name, false, name === own.name)));
  byId("mock").hidden = mocks.length < 2;
  const places = Object.entries(own.listening).map((place) => place.join(" "));
  draw("about", [`${own.protocol} ${own.role}`, `profile ${own.profile}`, ...places], (facts) => [facts.join(" · ")]);
  const panels = {
    findings: list(finding),
    connections: list(({ id, endpoint, peer }) => [make("b", "", `#${id} `), `${endpoint} ${peer}`]),
    rules: list(({ rule, matches }) => [make("code", "", JSON.stringify(rule)), make("small", "", ` matches: ${matches}`)]),
    state: pretty,
    settings: pretty,
  };
  const drawing = Object.entries(panels).map(async ([id, children]) => draw(id, await get(id, { mock: own.name }), children));
  await Promise.all([...drawing, byId("paused").checked || refreshEntries(own.name)]);
  return own.status;
}

byId("filter").addEventListener("input", filter);
byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value);
});

for (;;) {
  const status = await refresh().catch((error) => {
    seen.mock = null;
    return error instanceof TypeError ? "not reachable" : error.message;
  });
  draw("status", status, (text) => [text]);
  byId("status").classList.toggle("running", status === "running");
  await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
}
