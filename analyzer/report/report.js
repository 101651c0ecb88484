// Sorts tables and draws the picture of retained memory. Text from the dump only ever becomes textContent.
"use strict";

/**
 * @typedef {object} Box An object, or objects of one class; see treemap.c.
 * @property {string} name
 * @property {string} detail
 * @property {number} bytes
 * @property {Box[]} children
 * @property {string} [field]
 * @property {string} [address]
 * @property {boolean} [transparent]
 */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */

const LABEL_HEIGHT = 18;
const PADDING = 3;

/** @param {HTMLTableElement} table @param {HTMLTableCellElement} header @returns {void} */
function sortBy(table, header) {
  const numeric = header.classList.contains("n");
  const order = header.getAttribute("aria-sort");
  const descending = order ? order === "ascending" : numeric;
  /** @type {(a: HTMLTableRowElement, b: HTMLTableRowElement) => number} */
  const compare = (a, b) => {
    const [left, right] = [a.cells[header.cellIndex], b.cells[header.cellIndex]];
    if (numeric) return Number(left.dataset.value || 0) - Number(right.dataset.value || 0);
    return (left.textContent || "").localeCompare(right.textContent || "");
  };
  const body = table.tBodies[0];
  body.append(...Array.from(body.rows).sort((a, b) => (descending ? compare(b, a) : compare(a, b))));
  table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

/** @param {number} bytes @returns {string} */
function sizeText(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {Box} box @returns {string} */
function shortName(box) {
  return (box.field ? `${box.field}: ` : "") + box.name.replace(/\b[a-z][\w]*\./g, "");
}

/** @param {Box} box @returns {Box[]} */
function visibleChildren(box) {
  return box.children
    .flatMap((child) => (child.transparent && child.children.length ? child.children : child))
    .sort((a, b) => b.bytes - a.bytes);
}

/**
 * Fills an area with strips along its shorter side, each as long as keeps its boxes nearest to squares.
 * @param {Box[]} boxes The largest first.
 * @param {number} bytes What the whole area stands for.
 * @param {Area} area
 * @returns {[Box, Area][]}
 */
function layOut(boxes, bytes, area) {
  /** @type {[Box, Area][]} */
  const placed = [];
  const scale = (area.width * area.height) / bytes;
  let { x, y, width, height } = area;
  for (let first = 0, end = 0; first < boxes.length && width > 1 && height > 1; first = end) {
    const side = Math.min(width, height);
    let sum = 0;
    for (let best = Infinity; end < boxes.length; end++) {
      const thickness = ((sum + boxes[end].bytes) * scale) / side;
      const squareBytes = thickness ** 2 / scale;
      const worst = Math.max(boxes[first].bytes / squareBytes, squareBytes / boxes[end].bytes);
      if (worst > best) break;
      best = worst;
      sum += boxes[end].bytes;
    }
    const thickness = (sum * scale) / side;
    const upright = width >= height;
    let offset = 0;
    for (const box of boxes.slice(first, end)) {
      const length = (side * box.bytes) / sum;
      placed.push([box, upright ? { x, y: y + offset, width: thickness, height: length }
                                : { x: x + offset, y, width: length, height: thickness }]);
      offset += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return placed;
}

/** @param {HTMLElement} map @param {Box[]} trail From the top to the box that fills the picture. @returns {void} */
function drawTreemap(map, trail) {
  const crumbs = Object.assign(document.createElement("div"), { className: "trail" });
  const canvas = Object.assign(document.createElement("div"), { className: "canvas" });
  map.replaceChildren(crumbs, canvas);
  trail.forEach((box, index) => {
    const button = Object.assign(document.createElement("button"), { textContent: shortName(box) });
    button.onclick = () => drawTreemap(map, trail.slice(0, index + 1));
    crumbs.append(index ? " \u203a " : "", button);
  });
  const top = trail[trail.length - 1];
  if (top.address) {
    const link = Object.assign(document.createElement("a"), { href: `inspect?target=${top.address}` });
    link.textContent = "inspect";
    crumbs.append(" \u2014 ", link);
  }

  /** @type {(path: Box[], area: Area) => void} */
  const draw = (path, area) => {
    const box = path[path.length - 1];
    const element = Object.assign(document.createElement("div"), { className: "box" });
    const hue = Array.from(box.name).reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 360, 0);
    element.style.cssText = `left:${area.x}px;top:${area.y}px;width:${area.width}px;height:${area.height}px;` +
                            `background:hsl(${hue} 55% ${box.children.length ? 90 : 80}%)`;
    const size = sizeText(box.bytes) + (box.detail ? `, ${box.detail}` : "");
    element.title = `${box.name}\n${size}`;
    if (area.width > 40 && area.height >= LABEL_HEIGHT) element.textContent = `${shortName(box)} \u2013 ${size}`;
    element.onclick = () => drawTreemap(map, path);
    canvas.append(element);
    const inside = { x: area.x + PADDING, y: area.y + LABEL_HEIGHT,
                     width: area.width - 2 * PADDING, height: area.height - LABEL_HEIGHT - PADDING };
    if (inside.width < 24 || inside.height < 16) return;
    for (const [child, place] of layOut(visibleChildren(box), box.bytes, inside)) draw([...path, child], place);
  };
  draw(trail, { x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight });
}

for (const table of Array.from(document.querySelectorAll("table"))) {
  if (!table.classList.contains("sortable")) continue;
  table.querySelectorAll("th").forEach((header) => header.addEventListener("click", () => sortBy(table, header)));
}
for (const map of Array.from(document.querySelectorAll("div"))) {
  if (map.dataset.boxes) drawTreemap(map, [JSON.parse(map.dataset.boxes)]);
}
for (const button of Array.from(document.querySelectorAll(".more"))) {
  const url = new URL(location.href);
  url.searchParams.set("limit", String(10 * Number(url.searchParams.get("limit") || 30)));
  button.addEventListener("click", () => location.assign(url.href));
}
