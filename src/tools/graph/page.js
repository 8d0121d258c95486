// Draws the graph that html.rs has put into the page. Parts go by their place in `parts`.
"use strict";

/**
 * @typedef {[file: number, line: number, name: string, isForbidden: boolean]} Import
 * @typedef {{from: number, to: number, isCut: boolean, imports: Import[]}} Link
 * @typedef {{from: number, to: number, wayBack: number[]}} Cut
 * @typedef {{members: number[], cuts: Cut[]}} Cycle
 * @typedef {{name: string, label: string, note: string, files: number, isModule: boolean, parent: number | null,
 *   rows: number[][][], arrows: [number, number][], cycles: Cycle[]}} Part
 * @typedef {{imports: number, forbidden: number, isCut: boolean}} Sum
 * @typedef {{top: number, bottom: number, boxes: DOMRect[]}} Line
 * @typedef {Node | string | false} Child
 */

const ROOT = 0;
/** A list shows this many items before it folds. */
const SHOWN = 5;

/** @type {{depth: number, caveats: string[], files: string[], parts: Part[], links: Link[]}} */
const { depth, caveats, files, parts, links } = JSON.parse(byId("data").textContent ?? "");
/** For each part, those that hold it, from the root down to itself. @type {number[][]} */
const paths = [];
parts.forEach(({ parent }, id) => paths.push([...(parent === null ? [] : paths[parent]), id]));

const opened = new Set([ROOT]);
/** A part, or the edge from it to another. @type {{from: number, to?: number} | undefined} */
let chosen;

// The graph

/** @param {number} id */
const children = (id) => parts[id].rows.flat(2);
/** @param {number} outer @param {number} inner */
const holds = (outer, inner) => paths[inner].includes(outer);
/** The part that shows in the place of `id`. @param {number} id */
const shownFor = (id) => paths[id].find((part) => !opened.has(part)) ?? id;
/** Those that show, each before its children. @param {number} id @returns {number[]} */
const showing = (id) => (opened.has(id) ? children(id).flatMap((child) => [child, ...showing(child)]) : []);
/** @param {number} from @param {number} to */
const between = (from, to) => links.filter((link) => holds(from, link.from) && holds(to, link.to));
/** @param {number} number @param {string} noun */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The end of a label tells it from its neighbours. @param {string} label */
const ending = (label) => (label.length > 32 ? `…${label.slice(-31)}` : label);

/** @param {Link[]} some @returns {Sum} */
function sum(some) {
  const imports = some.flatMap((link) => link.imports);
  const forbidden = imports.filter(([, , , isForbidden]) => isForbidden).length;
  return { imports: imports.length, forbidden, isCut: some.some((link) => link.isCut) };
}

/** @template K @param {Link[]} some @param {(link: Link) => K} key @returns {Map<K, Sum>} */
function sumsBy(some, key) {
  const groups = new Map();
  for (const link of some) {
    if (!groups.has(key(link))) groups.set(key(link), []);
    groups.get(key(link)).push(link);
  }
  return new Map([...groups].map(([name, group]) => [name, sum(group)]));
}

/** What `id` uses and what uses it, by the parts that show. @param {number} id */
function neighbours(id) {
  const crossing = links.filter((link) => holds(id, link.from) !== holds(id, link.to));
  return {
    used: sumsBy(crossing.filter((link) => holds(id, link.from)), (link) => shownFor(link.to)),
    users: sumsBy(crossing.filter((link) => holds(id, link.to)), (link) => shownFor(link.from)),
  };
}

// Elements

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Strings become text, never markup. @param {string} tag @param {string} classes @param {Child[]} inside */
function element(tag, classes, ...inside) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  for (const child of inside) if (child !== false) made.append(child);
  return made;
}

/** @param {Record<string, unknown>} flags */
const classesOf = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

/**
 * `key` finds it again once the page is redrawn.
 * @param {string} key @param {string} classes @param {() => void} change @param {Child[]} inside
 */
function button(key, classes, change, ...inside) {
  const made = element("button", classes, ...inside);
  made.dataset.key = key;
  made.onclick = () => {
    const top = made.getBoundingClientRect().top;
    const again = `#${made.closest("[id]")?.id} [data-key="${key}"]`;
    change();
    draw();
    // What was clicked stays under the pointer, however much has opened above it.
    const twin = /** @type {HTMLElement | null} */ (document.querySelector(again));
    twin?.focus({ preventScroll: true });
    if (twin) scrollBy(0, twin.getBoundingClientRect().top - top);
  };
  return made;
}

/** @param {number} from @param {number | undefined} to */
function choose(from, to) {
  chosen = chosen?.from === from && chosen.to === to ? undefined : { from, to };
}

/** @param {number} id @param {string} text */
function nameButton(id, text) {
  const made = button(`part ${id} ${text === parts[id].name}`, "name", () => choose(id, undefined), text);
  made.title = parts[id].label;
  return made;
}

/** @param {number} from @param {number} to @param {Child[]} inside */
const edgeButton = (from, to, ...inside) => button(`edge ${from} ${to}`, "", () => choose(from, to), ...inside);

/** @param {number} id @param {string} text */
function toggle(id, text) {
  const change = () => void (opened.delete(id) || opened.add(id));
  const made = button(`toggle ${id}`, "toggle", change, `${opened.has(id) ? "▾" : "▸"}${text}`);
  made.ariaExpanded = String(opened.has(id));
  made.title = `${opened.has(id) ? "Close" : "Open"} ${parts[id].label}`;
  return made;
}

/** @param {Sum} total */
function badge({ imports, forbidden, isCut }) {
  const text = count(imports, "import") + (forbidden ? `, ${forbidden} forbidden` : "");
  return element("span", classesOf({ cut: isCut, forbidden }), text);
}

/** @param {HTMLElement[]} items @param {number} shown */
function folded(items, shown) {
  if (items.length <= shown + 1) return element("ul", "", ...items);
  const more = element("summary", "", `${items.length - shown} more`);
  const rest = element("details", "", more, element("ul", "", ...items.slice(shown)));
  return element("div", "", element("ul", "", ...items.slice(0, shown)), rest);
}

// The map

function drawMap() {
  const near = chosen && chosen.to === undefined ? neighbours(chosen.from) : undefined;

  /** @param {number} id @returns {HTMLElement} */
  function box(id) {
    const { name, note } = parts[id];
    const [isOpen, inside] = [opened.has(id), children(id).length];
    const forbidden = isOpen ? 0 : sum(between(id, ROOT)).forbidden;
    const cycles = isOpen ? 0 : parts.flatMap((part, at) => (holds(id, at) ? part.cycles : [])).length;
    const marks = element("div", "marks",
      forbidden > 0 && element("span", "forbidden", `${forbidden} forbidden`),
      cycles > 0 && element("span", "cut", `${count(cycles, "cycle")} inside`));
    const opener = inside > 0 && toggle(id, ` ${count(inside, "package")}`);
    const head = element("div", "head", nameButton(id, name), element("small", "", note, opener && " ", opener), marks);
    const classes = classesOf({
      box: true,
      open: isOpen,
      wide: inside > 3,
      chosen: chosen && [chosen.from, chosen.to].some((end) => end !== undefined && shownFor(end) === id),
      used: near?.used.has(id),
      user: near?.users.has(id),
    });
    return element("div", classes, head, isOpen && group(id));
  }

  /** @param {number[]} members */
  function block(members) {
    const boxes = members.map(box);
    const made = boxes.length === 1 ? boxes[0] : element("div", "tangle", element("small", "", "cycle"), ...boxes);
    made.dataset.block = String(members[0]);
    return made;
  }

  /** @param {number} id */
  function group(id) {
    const canvas = /** @type {HTMLTemplateElement} */ (byId("arrows")).content.cloneNode(true);
    const made = element("div", "group", canvas, ...parts[id].rows.map((row) => element("div", "row", ...row.map(block))));
    made.dataset.part = String(id);
    return made;
  }

  byId("map").replaceChildren(group(ROOT));
  drawArrows();
}

/** The lines in which the browser has put `boxes`, from the top. @param {DOMRect[]} boxes */
function linesOf(boxes) {
  /** @type {Line[]} */
  const lines = [];
  for (const box of [...boxes].sort((a, b) => a.top - b.top)) {
    const last = lines.at(-1);
    if (last && box.top < last.bottom) {
      last.bottom = Math.max(last.bottom, box.bottom);
      last.boxes.push(box);
    } else {
      lines.push({ top: box.top, bottom: box.bottom, boxes: [box] });
    }
  }
  return lines;
}

/** Where an arrow meets `box`: on the side of its `other` end. @param {DOMRect} box @param {DOMRect} other */
function meeting(box, other) {
  const [middle, toward] = [box.left + box.width / 2, other.left + other.width / 2];
  const reach = box.width / 2 - 10;
  return middle + reach * Math.tanh((toward - middle) / Math.max(reach, 400 - reach));
}

/**
 * The free place nearest to `x`. An arrow behind a box would seem to end there.
 * @param {DOMRect[]} boxes @param {number} x
 */
function gapNear(boxes, x) {
  const places = [x, ...[16, 5].flatMap((margin) => boxes.flatMap((box) => [box.left - margin, box.right + margin]))];
  /** @param {number} place */
  const clearance = (place) => Math.min(...boxes.map((box) => Math.max(box.left - place, place - box.right)));
  /** @param {number} place */
  const cost = (place) => Math.abs(place - x) + (clearance(place) < 15 ? 40 : 0);
  return places.filter((place) => clearance(place) > 4).sort((a, b) => cost(a) - cost(b))[0] ?? x;
}

/**
 * Straight through each line of boxes, and curved between two.
 * @param {DOMRect} start @param {DOMRect} end @param {Line[]} lines
 */
function arrow(start, end, lines) {
  const [first, last] = [start, end].map((box) => lines.findIndex((line) => line.boxes.includes(box)));
  const [from, to] = [meeting(start, end), meeting(end, start)];
  let [x, path] = [from, `M${from} ${start.bottom}`];
  for (let at = first + 1; at <= last; at++) {
    const [above, below] = [lines[at - 1].bottom, lines[at].top - (at === last ? 6 : 0)];
    const next = at === last ? to : gapNear(lines[at].boxes, from + ((to - from) * (at - first)) / (last - first));
    const bend = (below - above) * 0.35;
    path += `V${above}C${x} ${above + bend} ${next} ${below - bend} ${next} ${below}`;
    x = next;
  }
  return `${path}V${end.top}m-3.5 -6l3.5 6l3.5 -6`;
}

/** They follow the boxes, wherever the page's width has put those. */
function drawArrows() {
  for (const group of document.querySelectorAll(".group")) {
    const blocks = [...group.querySelectorAll(":scope > .row > *")];
    const places = new Map(blocks.map((it) => [Number(it.getAttribute("data-block")), it.getBoundingClientRect()]));
    const [origin, lines] = [group.getBoundingClientRect(), linesOf([...places.values()])];
    const { arrows } = parts[Number(group.getAttribute("data-part"))];
    const curves = arrows.map(([from, to]) => arrow(places.get(from) ?? origin, places.get(to) ?? origin, lines));
    const path = group.querySelector("path");
    path?.setAttribute("d", curves.join(""));
    path?.setAttribute("transform", `translate(${-origin.left} ${-origin.top})`);
  }
}

// The matrix

function drawMatrix() {
  const rows = showing(ROOT);
  const columns = rows.filter((id) => !opened.has(id));
  const sums = sumsBy(links, (link) => `${shownFor(link.from)} ${shownFor(link.to)}`);
  const part = chosen?.to === undefined ? chosen?.from : undefined;

  /** @param {number} from @param {number} to */
  function cell(from, to) {
    const total = sums.get(`${from} ${to}`);
    const number = from === to ? total?.forbidden : total?.imports;
    const crosses = number && part !== undefined && holds(part, from) !== holds(part, to);
    const classes = classesOf({
      within: paths[from][1] === paths[to][1],
      self: from === to,
      count: number,
      used: crosses && holds(part, from),
      user: crosses && holds(part, to),
      cut: from !== to && total?.isCut,
      forbidden: total?.forbidden,
      chosen: chosen?.from === from && chosen.to === to,
    });
    const made = element("td", classes, !!number && edgeButton(from, to, String(number)));
    if (number) made.title = `${parts[from].label} → ${parts[to].label}`;
    return made;
  }

  /** @param {number} id */
  function row(id) {
    const opener = children(id).length > 0 ? toggle(id, "") : element("span", "toggle");
    const head = element("th", classesOf({ chosen: id === part }), opener, nameButton(id, parts[id].name));
    head.style.setProperty("--depth", String(paths[id].length - 2));
    return opened.has(id) ? element("tr", "opened", head) : element("tr", "", head, ...columns.map((to) => cell(id, to)));
  }

  const heads = columns.map((id) => element("th", classesOf({ chosen: id === part }), nameButton(id, ending(parts[id].label))));
  const top = element("thead", "", element("tr", "", element("th", "", "imports from →"), ...heads));
  const table = element("table", "", top, element("tbody", "", ...rows.map(row)));
  table.onmouseover = ({ target }) => {
    const column = /** @type {Element} */ (target).closest("td")?.cellIndex;
    heads.forEach((head, at) => head.classList.toggle("pointed", at + 1 === column));
  };
  const frame = byId("matrix");
  const { scrollLeft, scrollTop } = frame;
  frame.replaceChildren(table);
  fitMatrix();
  frame.scrollTo(scrollLeft, scrollTop);
}

/** The names of the columns stand upright where they do not fit side by side. */
function fitMatrix() {
  const frame = byId("matrix");
  frame.classList.remove("upright");
  frame.classList.toggle("upright", frame.scrollWidth > frame.clientWidth);
}

// Cycles and violations

/** @param {number} outer @param {Cycle} cycle */
function cycleCard(outer, { members, cuts }) {
  /** @param {number[]} ids @param {string} gap */
  const names = (ids, gap) => ids.map((id) => parts[id].name).join(gap);
  const items = cuts.map(({ from, to, wayBack }) => element("li", "",
    edgeButton(from, to, "Cut ", element("b", "", names([from, to], " → ")), " ", badge(sum(between(from, to)))),
    element("small", "", wayBack.length > 2
      ? `the way back: ${names(wayBack, " → ")}`
      : `the other way: ${count(sum(between(to, from)).imports, "import")}`)));
  const named = members.length > SHOWN ? members.slice(0, SHOWN - 1) : members;
  const { imports } = sum(cuts.flatMap(({ from, to }) => between(from, to)));
  return element("li", "card",
    outer !== ROOT && element("small", "", `in ${parts[outer].label}`),
    element("h3", "", names(named, ", "), named !== members && ` and ${members.length - named.length} more`),
    cuts.length > 1 && element("small", "", `${cuts.length} cuts end it, with ${imports} imports in all`),
    folded(items, outer === ROOT ? SHOWN : 2));
}

function drawFindings() {
  const outermostFirst = [...parts.keys()].sort((a, b) => paths[a].length - paths[b].length);
  const cycles = outermostFirst.flatMap((id) => parts[id].cycles.map((cycle) => cycleCard(id, cycle)));
  const broken = links.map((link) => ({ ...link, total: sum([link]) })).filter(({ total }) => total.forbidden > 0);
  broken.sort((a, b) => b.total.forbidden - a.total.forbidden);
  const violations = broken.map(({ from, to, total }) => element("li", "",
    edgeButton(from, to, `${parts[from].label} → ${parts[to].label} `,
      element("span", "forbidden", String(total.forbidden)))));
  const advice = cycles.length ? "Each cut is the edge with the fewest allowed imports on its loop." : "None.";
  const none = element("p", "hint", "No import breaks a rule.");
  byId("findings").replaceChildren(
    ...caveats.map((caveat) => element("p", "card", caveat)),
    element("div", "", element("h2", "", "Violations"), violations.length ? folded(violations, SHOWN) : none),
    element("div", "", element("h2", "", "Cycles"), element("p", "hint", advice), folded(cycles, 3)));

  const modules = parts.filter((part) => part.isModule).length;
  const inner = cycles.length - parts[ROOT].cycles.length;
  byId("totals").textContent = [
    count(files.length, "file"),
    ...(modules ? [count(modules, "module")] : []),
    count(sum(links).forbidden, "violation"),
    count(parts[ROOT].cycles.length, "cycle") + (inner ? ` at the top and ${inner} inside` : ""),
  ].join(" · ");
}

// What is chosen

/** @param {number} from @param {number} to */
function importsOf(from, to) {
  const imports = between(from, to).flatMap((link) => link.imports).filter((it) => from !== to || it[3]);
  imports.sort((a, b) => Number(b[3]) - Number(a[3]) || a[0] - b[0] || a[1] - b[1]);
  const [lists, columns] = [new Map(), element("div", "columns")];
  for (const [file, line, name, isForbidden] of imports) {
    if (!lists.has(file)) {
      const start = files[file].lastIndexOf("/") + 1;
      const [folder, base] = [files[file].slice(0, start), files[file].slice(start)];
      lists.set(file, element("ul", ""));
      columns.append(element("div", "file", element("small", "", folder), element("b", "", base), lists.get(file)));
    }
    lists.get(file).append(element("li", "", `${line}: ${name} `, isForbidden && element("span", "forbidden", "forbidden")));
  }
  return columns;
}

/** @param {number} id */
function neighboursOf(id) {
  /** @param {string} title @param {Map<number, Sum>} sums @param {(other: number) => [number, number]} edge */
  const list = (title, sums, edge) => {
    const sorted = [...sums].sort(([, a], [, b]) => b.imports - a.imports);
    const items = sorted.map(([other, total]) =>
      edgeButton(...edge(other), element("b", "", parts[other].label), " ", badge(total)));
    const all = element("p", "neighbours", items.length === 0 && "Nothing in the project", ...items);
    return element("div", "", element("small", "", title), all);
  };
  const { used, users } = neighbours(id);
  return element("div", "", list("Uses", used, (other) => [id, other]), list("Is used by", users, (other) => [other, id]));
}

function drawDetails() {
  const details = byId("details");
  details.hidden = !chosen;
  if (!chosen) return;
  const { from, to } = chosen;
  const title = to === undefined ? parts[from].label : `${parts[from].label} → ${parts[to].label}`;
  const close = element("nav", "", button("close", "", () => (chosen = undefined), "Close"));
  const note = to === undefined ? element("small", "", parts[from].note) : from !== to && badge(sum(between(from, to)));
  const body = to === undefined ? neighboursOf(from) : importsOf(from, to);
  details.replaceChildren(element("header", "", element("h2", "", title), note, close), body);
  details.scrollTop = 0;
}

function draw() {
  drawDetails();
  drawMap();
  drawMatrix();
}

function openOneLevel() {
  for (const id of showing(ROOT)) if (children(id).length > 0) opened.add(id);
}

/** Two or three boxes, one of which is nearly all, would say nothing. */
function openWhatDominates() {
  const closed = showing(ROOT).filter((id) => !opened.has(id));
  const largest = closed.find((id) => parts[id].files > 0.8 * files.length && children(id).length > 0);
  if (largest === undefined || closed.length > 3) return;
  opened.add(largest);
  openWhatDominates();
}

document.title = byId("title").textContent = parts[ROOT].name;
byId("open").onclick = () => {
  openOneLevel();
  draw();
};
byId("close").onclick = () => {
  opened.clear();
  opened.add(ROOT);
  draw();
};
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  chosen = undefined;
  draw();
});
addEventListener("resize", fitMatrix);
new ResizeObserver(drawArrows).observe(byId("map"));
for (let level = 1; level < Math.min(depth, parts.length); level++) openOneLevel();
openWhatDominates();
drawFindings();
draw();
