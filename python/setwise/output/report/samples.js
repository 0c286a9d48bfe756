// A study's samples: their principal components, depths and correlations.

/** A colour for each sample, and the keys to them. Numbers are shades, and words are classes. */
function colouring(values, classes) {
  const isNumeric = values.some((value) => typeof value === "number");
  const known = [...new Set(values)].filter((value) => !Number.isNaN(value));
  const levels = isNumeric ? known.toSorted((a, b) => a - b) : (classes ?? known.toSorted());
  const colour = (value) => {
    const place = levels.indexOf(value);
    if (place < 0) return GREY;
    if (isNumeric) return `hsl(202 100% ${80 - (60 * place) / levels.length}%)`;
    return levels.length <= PALETTE.length ? PALETTE[place] : `hsl(${(137.5 * place) % 360} 65% 45%)`;
  };
  const named = isNumeric ? [levels[0], levels.at(-1)] : levels.slice(0, MOST_NAMED);
  return { colours: values.map(colour), keys: () => named.map((value) => key(colour(value), format(value) || "unknown")) };
}

function drawComponents({ title, shares, ...coordinates }, names, { colours, keys }) {
  const [xs, ys] = [numbers(coordinates.x), numbers(coordinates.y)];
  const axes = shares.map((share, axis) => `PC${axis + 1} (${Math.round(100 * share)}% of the variance)`);
  const { x, y, svg, caption, figure } = chart(title, xs, ys, ...axes);
  caption.append(...keys());
  svg.append(...names.map((name, i) => dot(x(xs[i]), y(ys[i]), 5, colours[i], name)));
  if (names.length <= MOST_NAMED) namePoints(svg, names.map((name, i) => [x(xs[i]), y(ys[i]), name]));
  figure.classList.add("samples");
  return figure;
}

const box = (x, y, width, height, fill, name) => make("rect", { x, y, width, height, fill }, make("title", {}, name));

function drawDepths({ name, places, flags, ...given }, names, { colours, keys }) {
  const amounts = numbers(given.amounts);
  const unit = amounts.some((amount) => amount >= 1e6) ? 1e6 : 1e3;
  const heights = amounts.map((amount) => amount / unit);
  const [side, left] = [Math.min((HEIGHT - TOP - BOTTOM) / places.length, 28), WIDTH - HEIGHT + 20];
  const x = scale([0, ...heights], left - 20, WIDTH - RIGHT);
  const bottom = TOP + side * places.length;
  const svg = make("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": name });
  places.forEach((place, i) => {
    const [top, text] = [TOP + i * side, names[place] + (flags[i] && ` (${flags[i]})`)];
    svg.append(box(x(0), top, x(heights[i]) - x(0), 0.8 * side, colours[place], text));
    if (flags[i] || places.length <= MOST_NAMED) svg.append(words(x(0) - 4, top + 0.4 * side + 4, text.slice(-28), { "text-anchor": "end" }));
  });
  svg.append(...x.ticks.map((tick) => words(x(tick), bottom + 15, String(tick))));
  svg.append(words((left + WIDTH) / 2, bottom + 34, `${name}, in ${unit === 1e6 ? "millions" : "thousands"}`));
  const figure = make("figure", {}, make("figcaption", {}, make("b", {}, name), " ", ...keys()), svg);
  figure.classList.add("depths");
  return figure;
}

function drawCorrelations({ places, ...given }, names, { colours }) {
  const [values, count] = [numbers(given.values), places.length];
  const others = values.filter((_, cell) => cell % (count + 1));
  const [least, most] = [others.reduce((a, b) => Math.min(a, b)), others.reduce((a, b) => Math.max(a, b))];
  const [side, left] = [(HEIGHT - 2 * TOP) / count, WIDTH - HEIGHT];
  const svg = make("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The samples' correlations" });
  places.forEach((place, row) => {
    const top = TOP + row * side;
    svg.append(box(left - 12, top, 9, side, colours[place], names[place]));
    if (count <= MOST_NAMED) svg.append(words(left - 16, top + side / 2 + 4, names[place].slice(-24), { "text-anchor": "end" }));
    places.forEach((other, column) => {
      const value = values[row * count + column];
      const fill = row === column ? GREY : `hsl(202 100% ${95 - (75 * (value - least)) / (most - least || 1)}%)`;
      svg.append(box(left + column * side, top, side, side, fill, `${names[place]} and ${names[other]}: ${value}`));
    });
  });
  const range = `from ${least.toFixed(3)} (light) to ${most.toFixed(3)} (dark)`;
  const share = count < names.length ? `, in ${count} of the ${names.length} samples` : "";
  return make("figure", { class: "correlations" }, make("figcaption", {}, make("b", {}, "Correlations"), ` ${range}${share}`), svg);
}

function drawSamples({ names, labels, classes, colours, components, depths, correlations }, colourBy) {
  const column = new Map(colours).get(colourBy);
  const looks = column ? colouring(column.cells ?? numbers(column.numbers)) : colouring(labels, classes);
  return [
    ...components.map((own) => drawComponents(own, names, looks)),
    depths ? drawDepths(depths, names, looks) : "",
    correlations ? drawCorrelations(correlations, names, looks) : "",
  ];
}
