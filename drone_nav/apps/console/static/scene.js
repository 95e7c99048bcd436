// Functions of a scene, which has the structure of a scene file.

const LANDMARK_INSET_M = 0.6;
const CANDIDATE_COUNT = 10;

export const getExtent = ({ arena: { size_m } }) => (Array.isArray(size_m) ? size_m : [size_m, size_m]);

// Returns the start, then the landmarks.
export const listObjects = (scene) => [scene.start, ...scene.arena.landmarks];

export const computeDistances = (scene, [x, y]) => listObjects(scene).map((object) => Math.hypot(object.x - x, object.y - y));

// Returns a label for each of `listObjects(scene)`. Landmarks that share a name are numbered.
export function listLabels(scene, namesByKind) {
  const names = scene.arena.landmarks.map(({ kind }) => namesByKind[kind]);
  const countUpTo = (name, end) => names.slice(0, end).filter((other) => other === name).length;
  return ["the start", ...names.map((name, index) => (countUpTo(name) > 1 ? `${name} ${countUpTo(name, index + 1)}` : name))];
}

// Returns `point` rounded to centimetres, and moved into the arena.
export function clampToArena(scene, point) {
  return getExtent(scene).map((side, axis) => Math.min(Math.max(Math.round(point[axis] * 100) / 100, 0), side));
}

// Returns the point of a grid over the arena that is farthest from every object.
export function findFreePoint(scene) {
  const [columns, rows] = getExtent(scene).map((side) =>
    Array.from({ length: CANDIDATE_COUNT }, (_, index) => LANDMARK_INSET_M + (index * (side - 2 * LANDMARK_INSET_M)) / (CANDIDATE_COUNT - 1)),
  );
  const candidates = rows.flatMap((y) => columns.map((x) => clampToArena(scene, [x, y])));
  const computeClearance = (point) => Math.min(...computeDistances(scene, point));
  return candidates.reduce((best, point) => (computeClearance(point) > computeClearance(best) ? point : best));
}
