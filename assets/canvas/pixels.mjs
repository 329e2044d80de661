// Colours as an ImageData holds them: in 32 bits, with a byte each for red, green, blue and opacity.

export const OPAQUE = 255 << 24;

/** A colour such as "#2b83d6", with no opacity. */
export const packed = (hex) => parseInt(hex.slice(5, 7) + hex.slice(3, 5) + hex.slice(1, 3), 16);

/** The colour that lies `share` 256ths of the way from one to another, with no opacity. */
export function mixed(from, to, share) {
  const redBlue = (Math.imul(from & 0xff00ff, 256 - share) + Math.imul(to & 0xff00ff, share) + 0x800080) >>> 8;
  const green = (Math.imul(from & 0xff00, 256 - share) + Math.imul(to & 0xff00, share) + 0x8000) >>> 8;
  return (redBlue & 0xff00ff) | (green & 0xff00);
}
