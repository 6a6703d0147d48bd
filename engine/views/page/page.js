"use strict";

// Most destructive first: the order of the list, and which colour a block with mixed actions takes.
const KINDS = ["destroy", "replace", "forget", "update", "create", "import", "move", "read", "deferred", "drift",
  "output", "unchanged"];
const SIGNS = new Map([["+", "create"], ["-", "destroy"], ["~", "update"], ["-/+", "replace"], ["+/-", "replace"],
  ["#", "comment"]]);
const PAGE_SIZE = 100;
// More than this would be a blur, and slow to paint.
const MOST_EDGES = 2000;
const NODE = { width: 164, height: 54, gapX: 28, gapY: 14, characters: 21 };

const byId = (id) => document.getElementById(id);
const plan = JSON.parse(byId("data").textContent);
const blocks = new Map(plan.blocks.map((block) => [block.name, {
  ...block,
  entries: [],
  x: block.cell[0] * (NODE.width + NODE.gapX),
  y: block.cell[1] * (NODE.height + NODE.gapY),
}]));
const filter = { kinds: new Set(KINDS.slice(0, -1)), text: "", block: null };
const camera = { x: 0, y: 0, scale: 1 };
let matching = [];

function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

// A line that wraps goes on under its own indentation.
function addLines(parent, text, classOf) {
  for (const line of text.trimEnd().split("\n")) {
    const indent = line.length - line.trimStart().length;
    add(parent, "div", { class: classOf(line.trim()), style: `--indent: ${indent + 4}ch` }, line || " ");
  }
}

function classOfDiff(line) {
  if (line.endsWith("# forces replacement")) return "replace strong";
  return SIGNS.get(line.split(" ", 1)[0]) ?? "plain";
}

function classOfProse(line) {
  return line.startsWith("! ") ? "destroy" : line.startsWith("Root cause:") ? "replace strong" : "plain";
}

function countKinds(entries) {
  const counts = new Map();
  for (const entry of entries) counts.set(entry.kind, (counts.get(entry.kind) ?? 0) + 1);
  return [...counts];
}

// The list

function fillDetails(details, entry) {
  if (details.childElementCount > 1) return;
  if (entry.why || !entry.diff) addLines(add(details, "pre", { class: "why" }), entry.why || "No change.", classOfProse);
  if (entry.diff) addLines(add(details, "pre", { class: "diff" }), entry.diff, classOfDiff);
}

function showMore() {
  const list = byId("list");
  for (const entry of matching.slice(list.childElementCount, list.childElementCount + PAGE_SIZE)) {
    const details = add(list, "details", { class: entry.kind });
    const heading = add(details, "summary");
    add(heading, "span", { class: "badge" }, entry.kind);
    add(heading, "span", { class: "address" }, entry.address);
    details.addEventListener("toggle", () => fillDetails(details, entry));
    details.open = matching.length <= 10 || list.childElementCount === 1;
    if (details.open) fillDetails(details, entry);
  }
  byId("more").hidden = list.childElementCount >= matching.length;
}

function applyFilter() {
  const found = plan.entries.filter((entry) => entry.searched.includes(filter.text));
  const wanted = found.filter((entry) => filter.kinds.has(entry.kind));
  matching = filter.block ? found.filter((entry) => entry.block === filter.block.name) : wanted;
  const lit = new Set(wanted.map((entry) => entry.block));
  for (const block of blocks.values()) {
    block.node.classList.toggle("faded", !lit.has(block.name) && block !== filter.block);
    block.node.classList.toggle("selected", block === filter.block);
  }
  const near = (from, to) => from === filter.block || to === filter.block;
  byId("near").setAttribute("d", filter.block ? edgePath(near) : "");
  byId("count").textContent = `${matching.length} of ${plan.entries.length}`;
  byId("selection").hidden = !filter.block;
  byId("selection").textContent = `${filter.block?.name} \u00d7`;
  byId("list").replaceChildren();
  showMore();
}

function select(block) {
  filter.block = block === filter.block ? null : block;
  applyFilter();
}

function drawFilters() {
  for (const [kind, count] of countKinds(plan.entries)) {
    const button = add(byId("filters"), "button", { class: kind, "aria-pressed": filter.kinds.has(kind) });
    button.textContent = `${kind} ${count}`;
    button.addEventListener("click", () => {
      if (!filter.kinds.delete(kind)) filter.kinds.add(kind);
      button.setAttribute("aria-pressed", filter.kinds.has(kind));
      applyFilter();
    });
  }
}

// The graph

function edgePath(isWanted) {
  const curves = [];
  for (const to of blocks.values()) {
    for (const from of to.needs.map((name) => blocks.get(name))) {
      if (!isWanted(from, to)) continue;
      const [x1, y1, x2, y2] = [from.x + NODE.width, from.y + NODE.height / 2, to.x, to.y + NODE.height / 2];
      curves.push(`M${x1} ${y1}C${x1 + NODE.gapX / 2} ${y1} ${x2 - NODE.gapX / 2} ${y2} ${x2} ${y2}`);
    }
  }
  return curves.join("");
}

function drawGraph() {
  const shortened = (text) => (text.length > NODE.characters ? `\u2026${text.slice(1 - NODE.characters)}` : text);
  for (const block of blocks.values()) {
    const counts = countKinds(block.entries);
    const actions = counts.map(([kind, count]) => (block.entries.length > 1 ? `${count} ${kind}` : kind)).join(", ");
    const kind = counts[0]?.[0] ?? "unchanged";
    block.node = add(byId("nodes"), "g", { class: `node ${kind}`, transform: `translate(${block.x} ${block.y})` });
    add(block.node, "title", {}, `${block.name}\n${actions}`);
    add(block.node, "rect", { width: NODE.width, height: NODE.height, rx: 6 });
    const dot = block.name.lastIndexOf(".");
    [block.name.slice(0, dot), block.name.slice(dot + 1), actions].forEach((text, row) => {
      add(block.node, "text", { x: 7, y: 16 + 15 * row }, shortened(text));
    });
    block.node.addEventListener("click", () => select(block));
  }
  if (plan.blocks.reduce((sum, block) => sum + block.needs.length, 0) <= MOST_EDGES) {
    byId("edges").setAttribute("d", edgePath(() => true));
  } else {
    byId("hint").append(" Only the chosen block's edges are drawn.");
  }
}

function moveCamera(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  byId("view").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  byId("view").classList.toggle("distant", scale < 0.3);
}

function fit() {
  const { width, height } = byId("graph").getBoundingClientRect();
  let [right, bottom] = [1, 1];
  for (const block of blocks.values()) {
    [right, bottom] = [Math.max(right, block.x + NODE.width), Math.max(bottom, block.y + NODE.height)];
  }
  const scale = Math.min((width - 32) / right, (height - 64) / bottom, 1.2);
  moveCamera((width - right * scale) / 2, (height - bottom * scale) / 2, scale);
}

function listenToGraph() {
  const graph = byId("graph");
  graph.addEventListener("pointermove", (event) => {
    if (event.buttons) moveCamera(camera.x + event.movementX, camera.y + event.movementY, camera.scale);
  });
  graph.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top } = graph.getBoundingClientRect();
    const [x, y, factor] = [event.clientX - left, event.clientY - top, Math.exp(-event.deltaY / 400)];
    moveCamera(x - (x - camera.x) * factor, y - (y - camera.y) * factor, camera.scale * factor);
  }, { passive: false });
  byId("fit").addEventListener("click", fit);
}

plan.entries.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
for (const entry of plan.entries) {
  entry.searched = `${entry.address}\n${entry.diff}`.toLowerCase();
  blocks.get(entry.block)?.entries.push(entry);
}
document.title = byId("title").textContent = plan.title;
byId("timestamp").textContent = plan.timestamp;
if (plan.summary) addLines(byId("summary"), plan.summary.replace(/^ {2}/gm, ""), classOfProse);
byId("search").addEventListener("input", (event) => {
  filter.text = event.target.value.trim().toLowerCase();
  applyFilter();
});
byId("selection").addEventListener("click", () => select(null));
byId("more").addEventListener("click", showMore);
drawFilters();
// Fitting comes first, so that a large graph's labels are hidden before they could be laid out.
fit();
drawGraph();
listenToGraph();
applyFilter();
