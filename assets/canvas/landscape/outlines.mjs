// Marching squares. A grid is { values, width }, row by row, and nothing on its rim is inside any outline.
// An outline is a list of rings, each { xs, ys } in nodes. A hole runs the other way round, so filling leaves it open.

/** How far a thinned ring may stray, in nodes. Both are a fraction of a pixel. */
const [CONTOUR_SLACK, BORDER_SLACK] = [0.03, 0.12];

/**
 * Walks round the patch that holds `start`, whose left neighbour is outside. `crossing` is how far out the edge is.
 * `pass` is told of the other nodes from which the same ring would start.
 */
function ring({ width }, start, isInside, crossing, pass) {
  const [steps, xs, ys] = [[-1, -width, 1, width], [], []];
  let [node, side] = [start, 0];
  do {
    if (side === 0) pass(node);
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

/** Evens out stairs, in place. A small ring is left alone, since it would shrink. */
function evened(values) {
  const { length } = values;
  for (let pass = 0; pass < Math.min(6, length / 16 - 1); pass++) {
    const first = values[0];
    for (let at = 0, before = values[length - 1]; at < length; at++) {
      const value = values[at];
      values[at] = (before + 2 * value + (at + 1 < length ? values[at + 1] : first)) / 4;
      before = value;
    }
  }
  return values;
}

/** A ring without the vertices that lie within `slack` of a chord (Douglas-Peucker), since each takes time to draw. */
function thinned(xs, ys, slack) {
  const kept = { xs: [], ys: [] };
  const split = (from, to) => {
    const dx = xs[to % xs.length] - xs[from];
    const dy = ys[to % xs.length] - ys[from];
    let farthest = 0;
    let most = slack * Math.sqrt(dx * dx + dy * dy);
    for (let at = from + 1; at < to; at++) {
      const area = Math.abs((xs[at] - xs[from]) * dy - (ys[at] - ys[from]) * dx);
      if (area <= most) continue;
      farthest = at;
      most = area;
    }
    if (farthest) {
      split(from, farthest);
      split(farthest, to);
    } else {
      kept.xs.push(xs[from]);
      kept.ys.push(ys[from]);
    }
  };
  split(0, xs.length >> 1);
  split(xs.length >> 1, xs.length);
  return kept;
}

/** For each of the rising `levels`, of which there are at most 32, the outline of everything at it or above. */
export function contours(grid, levels) {
  const { values } = grid;
  const [outlines, seen] = [levels.map(() => []), new Int32Array(values.length)];
  // How many levels the last node had reached.
  let rank = 0;
  for (let node = 1; node < values.length; node++) {
    while (rank > 0 && values[node] < levels[rank - 1]) rank--;
    for (; rank < levels.length && values[node] >= levels[rank]; rank++) {
      if (seen[node] & (1 << rank)) continue;
      const level = levels[rank];
      const isInside = (each) => values[each] >= level;
      const crossing = (each, outside) => (values[each] - level) / (values[each] - values[outside]);
      const { xs, ys } = ring(grid, node, isInside, crossing, (each) => (seen[each] |= 1 << rank));
      outlines[rank].push(thinned(rounded(xs), rounded(ys), CONTOUR_SLACK));
    }
  }
  return outlines;
}

/** The outline of each code below `count`. */
export function borders(grid, count) {
  const { values } = grid;
  const [outlines, seen] = [Array.from({ length: count }, () => []), new Uint8Array(values.length)];
  for (let node = 1; node < values.length; node++) {
    const code = values[node];
    if (code === values[node - 1] || code >= count || seen[node]) continue;
    const isInside = (each) => values[each] === code;
    const { xs, ys } = ring(
      grid,
      node,
      isInside,
      () => 0.5,
      (each) => (seen[each] = 1),
    );
    outlines[code].push(thinned(evened(xs), evened(ys), BORDER_SLACK));
  }
  return outlines;
}
