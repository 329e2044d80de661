// Marching squares. A grid is { values, width }, row by row, and nothing on its rim is inside any outline.
// An outline is a list of rings, each { xs, ys } in nodes. A hole runs the other way round, so filling leaves it open.

/** Walks round the patch that holds `start`, whose left neighbour is outside. `crossing` is how far out the edge is. */
function ring({ width }, start, isInside, crossing, seen) {
  const [steps, xs, ys] = [[-1, -width, 1, width], [], []];
  let [node, side] = [start, 0];
  do {
    if (side === 0) seen[node] = 1;
    const [out, ahead] = [steps[side], steps[(side + 1) % 4]];
    const part = crossing(node, node + out);
    xs.push((node % width) + (side % 2 ? 0 : (side - 1) * part));
    ys.push(Math.floor(node / width) + (side % 2 ? (side - 2) * part : 0));
    if (!isInside(node + ahead)) side = (side + 1) % 4;
    else if (isInside(node + ahead + out)) [node, side] = [node + ahead + out, (side + 3) % 4];
    else node += ahead;
  } while (node !== start || side !== 0);
  return { xs, ys };
}

/** Cuts each corner, which doubles the vertices. */
function rounded(values) {
  const cut = [];
  values.forEach((value, at) => {
    const next = values[(at + 1) % values.length];
    cut.push(0.75 * value + 0.25 * next, 0.25 * value + 0.75 * next);
  });
  return cut;
}

/** Evens out stairs. A small ring is left alone, since it would shrink. */
function evened(values) {
  let even = values;
  for (let pass = 0; pass < Math.min(6, values.length / 16 - 1); pass++)
    even = even.map((value, at, all) => (all.at(at - 1) + 2 * value + all[(at + 1) % all.length]) / 4);
  return even;
}

/** The outline of everything at `level` or above. */
export function contour(grid, level) {
  const { values } = grid;
  const [rings, seen] = [[], new Uint8Array(values.length)];
  const isInside = (node) => values[node] >= level;
  const crossing = (node, outside) => (values[node] - level) / (values[node] - values[outside]);
  for (let node = 1; node < values.length; node++)
    if (isInside(node) && !isInside(node - 1) && !seen[node]) rings.push(ring(grid, node, isInside, crossing, seen));
  return rings.map(({ xs, ys }) => ({ xs: rounded(xs), ys: rounded(ys) }));
}

/** The outline of each code below `count`. */
export function borders(grid, count) {
  const { values } = grid;
  const [outlines, seen] = [Array.from({ length: count }, () => []), new Uint8Array(values.length)];
  for (let node = 1; node < values.length; node++) {
    const code = values[node];
    if (code === values[node - 1] || code >= count || seen[node]) continue;
    const isInside = (each) => values[each] === code;
    const { xs, ys } = ring(grid, node, isInside, () => 0.5, seen);
    outlines[code].push({ xs: evened(xs), ys: evened(ys) });
  }
  return outlines;
}
