// The only code that reads Plotly's private layout. A browser test checks it against Plotly's own drawing.

/** An axis may show other units than its marks have: it then shows value * scale + shift. */
function scaleOf(axis, isVertical, [scale, shift] = [1, 0]) {
  const [warp, unwarp] = axis.type === "log" ? [Math.log10, (power) => 10 ** power] : [Number, Number];
  const [from, to] = axis.range;
  const start = isVertical ? axis._offset + axis._length : axis._offset;
  const slope = (isVertical ? -axis._length : axis._length) / (to - from);
  return {
    key: [from, to, axis._offset, axis._length, scale, shift].join(),
    offset: axis._offset,
    length: axis._length,
    slope: slope * scale,
    toPixel: (value) => start + (warp(value * scale + shift) - from) * slope,
    toValue: (pixel) => (unwarp(from + (pixel - start) / slope) - shift) / scale,
  };
}

/** The pixel scales of a pair of axes such as "x2y2", or null before the chart is drawn. `key` changes with them. */
export function axesOf(plot, names = "xy") {
  const [, across, up] = names.match(/x(\d*)y(\d*)/);
  const { [`xaxis${across}`]: x, [`yaxis${up}`]: y, width, height } = plot._fullLayout ?? {};
  if (!x?._length || !y?._length) return null;
  const storeys = () => plot._fullLayout._subplots.yaxis.map((id) => axesOf(plot, `x${id}`).y);
  // Plotly keeps keys that it does not know in the given layout only.
  const unitsOf = (name) => plot.layout[name]?.units;
  const scales = { x: scaleOf(x, false, unitsOf(`xaxis${across}`)), y: scaleOf(y, true, unitsOf(`yaxis${up}`)) };
  return { ...scales, width, height, storeys, key: `${scales.x.key} ${scales.y.key}` };
}
