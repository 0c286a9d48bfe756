// The makings of a chart, and the volcano plot of the genes.
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 350, 48, 16, 14, 42];
const PALETTE = [DOWN, UP, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];
const MOST_NAMED = 24;
const GENES_NAMED = 8;

/** From values to pixels, with round ticks. */
function scale(values, start, end) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const margin = 0.08 * (most - least || 1);
  const [low, high] = [least - margin, most + margin];
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = power * [5, 2, 1].find((factor) => (high - low) / (power * factor) >= 3.5);
  const ticks = [];
  for (let tick = Math.ceil(low / step); tick * step <= high; tick++) ticks.push(+(tick * step).toPrecision(3));
  return Object.assign((value) => start + ((end - start) * (value - low)) / (high - low), { ticks });
}

const words = (x, y, text, more = {}) => make("text", { x, y, "text-anchor": "middle", ...more }, text);

function chart(title, xs, ys, xName, yName) {
  const [x, y] = [scale(xs.filter(Number.isFinite), LEFT, WIDTH - RIGHT), scale(ys.filter(Number.isFinite), HEIGHT - BOTTOM, TOP)];
  const svg = make(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    make("path", { d: `M${LEFT} ${TOP}V${HEIGHT - BOTTOM}H${WIDTH - RIGHT}`, stroke: "#333", fill: "none" }),
    ...x.ticks.map((tick) => words(x(tick), HEIGHT - BOTTOM + 15, String(tick))),
    ...y.ticks.map((tick) => words(LEFT - 5, y(tick) + 4, String(tick), { "text-anchor": "end" })),
    words((LEFT + WIDTH) / 2, HEIGHT - 6, xName),
    words(0, 0, yName, { transform: `translate(12 ${(HEIGHT - BOTTOM) / 2}) rotate(-90)` }),
  );
  const caption = make("figcaption", {}, make("b", {}, title), " ");
  return { x, y, svg, caption, figure: make("figure", {}, caption, svg) };
}

function dot(x, y, radius, colour, name) {
  return make("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: radius, fill: colour }, make("title", {}, name));
}

/** Names each point, unless an earlier name is in the way. Hovering names them all. */
function namePoints(svg, points) {
  const placed = [];
  for (const [x, y, name] of points) {
    const half = 3.4 * name.length;
    const isFree = (top) => placed.every((p) => Math.abs(p.x - x) > p.half + half || Math.abs(p.top - top) > 11);
    const top = [y - 7, y + 15].find(isFree);
    if (top === undefined) continue;
    placed.push({ x, top, half });
    svg.append(words(Math.max(Math.min(x, WIDTH - half), LEFT + half), top, name, { class: "name" }));
  }
}

const key = (colour, text) => make("span", { class: "key" }, make("span", { style: `color: ${colour}` }, "● "), text);

/** `members` are the places to light up. Without them, the significant genes are. */
function drawVolcano(ranking, members) {
  const { volcano, ends } = ranking;
  const [xs, ys] = (volcano.parsed ??= [numbers(volcano.x), numbers(volcano.y)]);
  const title = members ? "This set's genes among all" : volcano.title;
  const { x, y, svg, caption, figure } = chart(title, xs, ys, volcano.xName, "−log10 p");
  const isTested = (place) => Number.isFinite(xs[place] + ys[place]);
  const all = [...xs.keys()].filter(isTested);
  const lit = members?.filter(isTested) ?? all.filter((place) => ys[place] >= (volcano.threshold ?? Infinity));
  const sides = [lit.filter((place) => xs[place] >= 0), lit.filter((place) => xs[place] < 0)];
  const specks = (places, stroke) => {
    const d = places.map((place) => `M${x(xs[place]).toFixed(1)} ${y(ys[place]).toFixed(1)}h0`).join("");
    return make("path", { d, stroke, "stroke-width": 3, "stroke-linecap": "round" });
  };
  const name = (place) => walks.genes[ranking.genes[place]];
  svg.append(specks(all, GREY));
  [UP, DOWN].forEach((colour, side) => {
    caption.append(key(colour, `${sides[side].length.toLocaleString("en")} ${ends[side]}`));
    if (members) svg.append(...sides[side].map((p) => dot(x(xs[p]), y(ys[p]), 3.5, colour, name(p))));
    else svg.append(specks(sides[side], colour));
  });
  if (volcano.threshold !== null) {
    svg.append(make("path", { d: `M${LEFT} ${y(volcano.threshold)}H${WIDTH - RIGHT}`, class: "level" }));
    caption.append(make("span", { class: "key hint" }, `Above the line, adjusted p < ${view.level}`));
  }
  const strongest = lit.toSorted((a, b) => ys[b] - ys[a]).slice(0, GENES_NAMED);
  namePoints(svg, strongest.map((place) => [x(xs[place]), y(ys[place]), name(place)]));
  figure.classList.add("volcano");
  return figure;
}
