// The only code that reads Plotly's private layout. A browser test checks it against Plotly's own drawing.

function scaleOf(axis, isVertical) {
  const warp = axis.type === "log" ? Math.log10 : (value) => value;
  const [from, to] = axis.range;
  const start = isVertical ? axis._offset + axis._length : axis._offset;
  const slope = (isVertical ? -axis._length : axis._length) / (to - from);
  return {
    offset: axis._offset,
    length: axis._length,
    slope,
    toPixel: (value) => start + (warp(value) - from) * slope,
    toValue: (pixel) => from + (pixel - start) / slope,
  };
}

/** The pixel scales of a pair of axes such as "x2y2", or null before the chart is drawn. */
export function axesOf(plot, names = "xy") {
  const [, across, up] = names.match(/x(\d*)y(\d*)/);
  const { [`xaxis${across}`]: x, [`yaxis${up}`]: y, width, height } = plot._fullLayout ?? {};
  if (!x?._length || !y?._length) return null;
  const storeys = () => plot._fullLayout._subplots.yaxis.map((id) => axesOf(plot, `x${id}`).y);
  return { x: scaleOf(x, false), y: scaleOf(y, true), width, height, storeys };
}
