// The tables, and what the reader has picked in them.
const PAGE = 25;
const THEMES = 10;
const order = Array.from(columns[0], (_, row) => row);
const picked = { group: null, theme: null, rows: PAGE, themes: THEMES };
const shownColumns = () => [...columns.keys()].slice(0, byId("all-columns")?.checked ? undefined : data.firstColumns);

function describe(row) {
  const isNew = (column) => !view || column >= shownColumns().length || Array.isArray(columns[column][row]);
  const figures = columns.map((cells, column) =>
    Array.isArray(cells[row])
      ? listGenes(data.headings[column][0], cells[row])
      : make("span", { class: "key" }, make("span", { class: "hint" }, `${data.headings[column][0]}: `), format(cells[row])),
  ).filter((_, column) => isNew(column));
  const ranking = rankings.get(groupOf(row));
  if (!ranking) {
    const hint = "This report has no room for the ranking of this group. table.tsv has its leading edges.";
    return walks?.hasCurves ? [...figures, make("p", { class: "hint" }, hint)] : figures;
  }
  const [parts, sign] = [partsOf(row), Math.sign(columnOf("es")[row])];
  const charts = walks.hasCurves ? parts.map((name, half) => describeWalk(name, ranking, half ? -sign : sign)) : [];
  if (ranking.volcano) charts.push(drawVolcano(ranking, placesOf(sets.get(parts[0]), ranking)));
  return [...figures, make("div", { class: "figures" }, ...charts)];
}

function pressable(row, action) {
  row.tabIndex = 0;
  row.onclick = action;
  row.onkeydown = (event) => event.key === "Enter" && action();
  return row;
}

function makeRow(row) {
  const cells = shownColumns().map((column) => {
    const isSure = data.names[column] === view?.significance && columns[column][row] < view.level;
    const text = format(columns[column][row]);
    return make("td", { class: isText[column] ? `text${text.length > 80 ? " long" : ""}` : isSure ? "sure" : "" }, text);
  });
  const element = make("tr", { class: "row", "aria-expanded": false }, ...cells);
  return pressable(element, () => {
    const open = element.ariaExpanded === "true";
    element.ariaExpanded = !open;
    if (open) return element.nextSibling.remove();
    element.after(make("tr", { class: "detail" }, make("td", { colspan: cells.length }, ...describe(row))));
  });
}

function matcher(query) {
  const genes = new Set();
  walks?.genes.forEach((gene, index) => gene.toLowerCase() === query && genes.add(index));
  const fits = (cell) =>
    Array.isArray(cell) ? cell.some((gene) => gene.toLowerCase() === query) : cell.toLowerCase().includes(query);
  const holds = (name) => sets.get(name).some((gene) => genes.has(gene));
  return (row) =>
    columns.some((cells, column) => isText[column] && fits(cells[row])) ||
    (genes.size > 0 && partsOf(row).some(holds));
}

function showRows() {
  const query = byId("search").value.trim().toLowerCase();
  const inTheme = picked.theme && new Set(picked.theme.rows);
  const isPicked = (row) => (inTheme ? inTheme.has(row) : [null, groupOf(row)].includes(picked.group));
  const rows = order.filter(isPicked).filter(query ? matcher(query) : () => true);
  byId("table").tBodies[0].replaceChildren(...rows.slice(0, picked.rows).map(makeRow));
  byId("count").textContent = `${Math.min(picked.rows, rows.length)} of ${rows.length.toLocaleString("en")} rows`;
  byId("more").hidden = rows.length <= picked.rows;
  byId("theme-filter").hidden = !picked.theme;
  byId("theme-filter").textContent = `Theme: ${picked.theme?.name} ✕`;
}

function sortBy(column, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const keys = columns[column].map((cell) => (typeof cell === "string" ? cell.toLowerCase() : (cell.length ?? cell)));
  const last = (row) => Number.isNaN(keys[row]);
  order.sort((a, b) => last(a) - last(b) || sign * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
  showRows();
}

function showHeadings() {
  const headings = shownColumns().map((column) => {
    const [title, meaning] = data.headings[column];
    const heading = make("th", isText[column] ? { class: "text" } : {}, make("button", { title: meaning }, title));
    heading.onclick = () => sortBy(column, heading);
    return heading;
  });
  byId("table").tHead.replaceChildren(make("tr", {}, ...headings));
  const explained = shownColumns().map((column) => data.headings[column]).filter(([, meaning]) => meaning);
  byId("meanings").replaceChildren(...explained.map(([title, meaning]) => make("li", {}, make("b", {}, title), `: ${meaning}.`)));
}

function pick(changes) {
  Object.assign(picked, { rows: PAGE }, changes);
  showRows();
}

function makeTheme(theme) {
  const texts = [theme.name, ...(view.groupAxis ? [theme.group] : []), theme.direction];
  const cells = [
    ...texts.map((text) => make("td", { class: "text" }, text)),
    make("td", { class: "sure" }, format(theme.significance)),
    make("td", {}, format(theme.sets)),
    make("td", { class: "text" }, theme.genes.slice(0, 6).join(", ")),
  ];
  return pressable(make("tr", { class: "theme" }, ...cells), () => {
    byId("search").value = "";
    pick({ theme });
    byId("results").scrollIntoView();
  });
}

function showThemes() {
  if (!byId("themes")) return;
  const themes = view.themes.filter((theme) => [null, theme.group].includes(picked.group));
  byId("themes").tBodies[0].replaceChildren(...themes.slice(0, picked.themes).map(makeTheme));
  byId("more-themes").hidden = themes.length <= picked.themes;
  byId("more-themes").textContent = `Show all ${themes.length.toLocaleString("en")} themes`;
  byId("no-themes").hidden = themes.length > 0;
}

function showGroup(group) {
  pick({ group, theme: null, themes: THEMES });
  showThemes();
  for (const button of document.querySelectorAll("#groups button")) {
    button.ariaPressed = (button.dataset.group ?? null) === group;
  }
  for (const note of document.querySelectorAll("#notes [data-of]")) {
    note.hidden = !`${group}: `.startsWith(note.dataset.of);
  }
  showStudy();
}

function showStudy() {
  if (!byId("study")) return;
  const group = picked.group ?? groupOf(0);
  const owners = data.samples.filter(([name]) => !name || `${group}: `.startsWith(`${name}: `));
  const [, samples] = owners.toSorted(([a], [b]) => b.length - a.length)[0];
  const choice = byId("colour-by");
  if (choice.length === 0) choice.append(new Option("class", ""), ...samples.colours.map(([name]) => new Option(name, name)));
  byId("colouring").hidden = choice.length < 2;
  const ranking = rankings.get(group);
  byId("study").replaceChildren(...drawSamples(samples, choice.value), ranking?.volcano ? drawVolcano(ranking) : "");
}

const on = (id, event, action) => byId(id)?.addEventListener(event, action);
on("colour-by", "change", showStudy);
on("search", "input", () => pick({}));
on("more", "click", () => pick({ rows: 4 * picked.rows }));
on("theme-filter", "click", () => pick({ theme: null }));
on("all-columns", "change", () => [showHeadings(), showRows()]);
on("more-themes", "click", () => [(picked.themes = Infinity), showThemes()]);
on("groups", "click", ({ target }) => {
  const button = target.closest("button");
  if (button) showGroup(button.dataset.group ?? null);
});
showHeadings();
showGroup(null);
