// Unpacks what a mark's `url` gives, as components/ui/marks.py packed it.

const inflated = async ({ body }) =>
  new Uint8Array(await new Response(body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());

async function pictures(response, { lengths }) {
  const files = await response.blob();
  let end = 0;
  return Promise.all(lengths.map((length) => createImageBitmap(files.slice(end, (end += length)))));
}

const BY_KIND = { points: (response) => response.arrayBuffer(), field: inflated, regions: inflated, pictures };

export const unpack = (response, mark) => BY_KIND[mark.kind](response, mark);
