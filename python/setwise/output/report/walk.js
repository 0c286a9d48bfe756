// Running sums, worked out from the ranking when a row is opened.
/** The sets behind a row: itself, or its two halves. */
function partsOf(row) {
  const name = columnOf("set")[row];
  return sets.has(name) ? [name] : (walks?.halves ?? []).map((end) => name + end);
}

function placesOf(members, ranking) {
  ranking.places ??= new Map(ranking.genes.map((gene, place) => [gene, place]));
  const places = members.map((gene) => ranking.places.get(gene));
  return places.filter((place) => place !== undefined).sort((a, b) => a - b);
}

/** The corners of a set's running sum, as [genes walked, height, members passed]. */
function walk(members, ranking) {
  const scores = (ranking.parsed ??= numbers(ranking.scores));
  const places = placesOf(members, ranking);
  const largest = places.reduce((top, place) => Math.max(top, Math.abs(scores[place])), 0) || 1;
  const weights = places.map((place) => Math.abs(scores[place] / largest) ** walks.weight);
  const total = weights.reduce((a, b) => a + b, 0);
  const others = scores.length - places.length;
  const unit = walks.scaled ? Math.sqrt(places.length * others) : 1;
  const corners = [[0, 0, 0]];
  let gained = 0;
  const corner = (walked, passed) =>
    corners.push([walked, (gained / total - (walked - passed) / others) * unit, passed]);
  for (let member = 0; total && member < places.length; ) {
    let [start, end] = [places[member], places[member] + 1];
    while (walks.joinTies && scores[start - 1] === scores[start]) start--;
    while (walks.joinTies && scores[end] === scores[start]) end++;
    corner(start, member);
    while (places[member] < end) gained += weights[member++];
    corner(end, member);
  }
  corners.push([scores.length, 0, places.length]);
  return { places, corners, genes: scores.length };
}

function drawWalk({ places, corners, genes }, extreme, colour, ends) {
  const low = corners.reduce((least, corner) => Math.min(least, corner[1]), 0);
  const high = corners.reduce((most, corner) => Math.max(most, corner[1]), 0);
  const x = (walked) => (55 + (640 * walked) / genes).toFixed(1);
  const y = (height) => (12 + (160 * (high - height)) / (high - low || 1)).toFixed(1);
  const line = (d, stroke, width) => make("path", { d, stroke, "stroke-width": width, fill: "none" });
  const text = (left, top, anchor, words) => make("text", { x: left, y: top, "text-anchor": anchor }, words);
  return make(
    "svg",
    { viewBox: "0 0 700 225", role: "img", "aria-label": "Running sum" },
    line(`M55 ${y(0)}H695M${x(extreme[0])} ${y(0)}V${y(extreme[1])}`, "#999", 1),
    line("M" + corners.map((corner) => `${x(corner[0])} ${y(corner[1])}`).join("L"), colour, 2),
    line(places.map((place) => `M${x(place + 0.5)} 182v20`).join(""), colour, 0.7),
    text(50, +y(0) + 4, "end", "0"),
    text(50, +y(extreme[1]) + 4, "end", extreme[1] ? format(extreme[1]) : ""),
    text(55, 219, "start", `← ${ends[0]}`),
    text(375, 219, "middle", `${genes.toLocaleString("en")} genes by rank`),
    text(695, 219, "end", `${ends[1]} →`),
  );
}

function describeWalk(name, ranking, sign) {
  const walked = walk(sets.get(name), ranking);
  const ordered = sign < 0 ? walked.corners.toReversed() : walked.corners;
  const extreme = ordered.reduce((best, c) => (sign * (c[1] - best[1]) > 1e-12 ? c : best));
  const edge = sign < 0 ? walked.places.slice(extreme[2]).reverse() : walked.places.slice(0, extreme[2]);
  return make(
    "div",
    {},
    drawWalk(walked, extreme, sign < 0 ? DOWN : UP, ranking.ends),
    listGenes("Leading edge", edge.map((place) => walks.genes[ranking.genes[place]])),
  );
}
