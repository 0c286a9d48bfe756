// The page's data, and the makings of its parts. Users' text only ever enters as text nodes.
const UP = "#D55E00";
const DOWN = "#0072B2";
const GREY = "#B8B8B8";
const byId = (id) => document.getElementById(id);
const numbers = (text) => (text ? text.split(",").map(Number) : []);

function make(tag, attributes = {}, ...children) {
  const drawn = ["svg", "path", "text", "circle", "rect", "title"].includes(tag);
  const element = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

async function unpack() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function format(cell) {
  if (Array.isArray(cell)) return cell.slice(0, 4).join(", ") + (cell.length > 4 ? ", …" : "");
  if (typeof cell === "string") return cell;
  if (Number.isNaN(cell)) return "";
  if (Number.isInteger(cell) || !Number.isFinite(cell)) return cell.toLocaleString("en");
  if (Math.abs(cell) < 0.001) return cell.toExponential(1);
  return Math.abs(cell) >= 100 ? cell.toFixed(1) : cell.toPrecision(3);
}

function listGenes(title, genes) {
  return make("p", { class: "genes" }, make("b", {}, `${title} (${genes.length}): `), genes.join(", "));
}

const data = await unpack();
const columns = data.columns.map((column) => column.cells ?? numbers(column.numbers));
const isText = data.columns.map((column) => "cells" in column);
const { walks, view } = data;
const columnOf = (name) => columns[data.names.indexOf(name)];
const groupOf = (row) => (view?.groupAxis ? columnOf(view.groupAxis)[row] : "");
const sets = new Map();
const rankings = new Map(walks?.rankings);
if (walks) {
  let next = 0;
  walks.sets.forEach((name, index) => {
    let gene = 0;
    const members = walks.gaps.slice(next, (next += walks.sizes[index])).map((gap) => (gene += gap));
    sets.set(name, members);
  });
}
