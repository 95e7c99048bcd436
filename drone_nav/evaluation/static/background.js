// Draws an arena from its data, so that the report needs no image for each flight.

const BACKGROUND_PX = 800;
const [GRASS_COLOUR, WATER_COLOUR] = ["rgb(111, 154, 74)", "rgb(62, 124, 186)"];
const FENCE_COLOURS = { south: "#f2f2f2", east: "#d8342c", north: "#f0d030", west: "#2f5fd0" };
const SPRITE_RADIUS_M = 0.33;

// Returns the decoded image of each kind, given its data URL. An image shows one square metre.
export async function loadSprites(urlsByKind) {
  const sprites = new Map(Object.entries(urlsByKind).map(([kind, src]) => [kind, Object.assign(new Image(), { src })]));
  await Promise.all([...sprites.values()].map((image) => image.decode()));
  return sprites;
}

// Returns a canvas that shows `arena` and a border of `margin` metres, north up.
export function renderBackground({ extent: [sizeX, sizeY], landmarks, lakes }, margin, sprites) {
  const scale = BACKGROUND_PX / (Math.max(sizeX, sizeY) + 2 * margin);
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [sizeX, sizeY].map((side) => Math.round(scale * (side + 2 * margin)));
  const context = canvas.getContext("2d");
  context.fillStyle = GRASS_COLOUR;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(scale, 0, 0, -scale, scale * margin, scale * (sizeY + margin));
  context.fillStyle = WATER_COLOUR;
  for (const [x, y, radius] of lakes) {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }
  for (const [x, y, yawDeg, , kind] of landmarks) {
    context.save();
    context.translate(x, y);
    context.rotate((yawDeg * Math.PI) / 180);
    context.scale(1, -1);
    context.beginPath();
    context.arc(0, 0, SPRITE_RADIUS_M, 0, 2 * Math.PI);
    context.clip();
    context.drawImage(sprites.get(kind), -0.5, -0.5, 1, 1);
    context.restore();
  }
  const corners = [[0, 0], [sizeX, 0], [sizeX, sizeY], [0, sizeY], [0, 0]];
  Object.values(FENCE_COLOURS).forEach((strokeStyle, index) => {
    context.beginPath();
    for (const corner of corners.slice(index, index + 2)) context.lineTo(...corner);
    Object.assign(context, { strokeStyle, lineWidth: 6 / scale }).stroke();
  });
  return canvas;
}
