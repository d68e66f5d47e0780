// read_tiles.js TILESET.json: loads every tile with loaders.gl, and prints what it found as JSON.
const { readFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { load } = require('@loaders.gl/core');
const { Tiles3DLoader } = require('@loaders.gl/3d-tiles');
const { Tileset3D } = require('@loaders.gl/tiles');
const { Ellipsoid } = require('@math.gl/geospatial');

const kSamples = 200;
const fetch = async (url) => Object.defineProperty(new Response(readFileSync(new URL(url))), 'url', { value: url });
const options = { fetch, gltf: { loadImages: false } };

async function describe(tile, depth) {
  await tile.tileset._loadTile(tile);  // As a traversal would, for a camera near enough.
  const { gltf, cartesianModelMatrix } = tile.content;
  const found = { depth, error: tile.header.geometricError, children: tile.children.length, faces: 0, outside: 0 };
  const points = [];
  for (const { attributes, indices } of gltf.meshes[0].primitives) {
    found.faces += indices.count / 3;
    for (let i = 0; i < attributes.POSITION.count; ++i)
      points.push(cartesianModelMatrix.transformAsPoint([...attributes.POSITION.value.subarray(3 * i, 3 * i + 3)]));
  }
  for (const point of points)
    for (let holder = tile; holder; holder = holder.parent)
      found.outside = Math.max(found.outside, holder.boundingVolume.distanceTo(point));
  // Longitude, latitude and height above the ellipsoid.
  found.places = points.filter((_, i) => i % Math.ceil(points.length / kSamples) === 0)
                     .map((point) => [...(Ellipsoid.WGS84.cartesianToCartographic(point) ?? [])]);
  found.images = (gltf.images ?? []).length;
  const all = [found];
  for (const child of tile.children) all.push(...await describe(child, depth + 1));
  return all;
}

async function main() {
  const json = await load(pathToFileURL(process.argv[2]).href, Tiles3DLoader, options);
  const tileset = new Tileset3D(json, { loadOptions: options });
  console.log(JSON.stringify({ version: tileset.asset.version, tiles: await describe(tileset.root, 0) }));
}
main();
