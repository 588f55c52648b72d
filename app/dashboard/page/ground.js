// Lays a forecast out flat, in metres east (x) and south (y) of its first row's start.

// WGS 84's equatorial radius and squared eccentricity.
const RADIUS_M = 6378137, ECCENTRICITY2 = 0.00669437999014;
// Rows are drawn no wider than this, however far apart they stand.
const WIDEST_M = 6;

export const SIDES = [["left", -1], ["right", 1]];

function planeAt([longitude, latitude]) {
  const radians = (latitude * Math.PI) / 180, w = 1 - ECCENTRICITY2 * Math.sin(radians) ** 2;
  const degreeM = ((RADIUS_M / Math.sqrt(w)) * Math.PI) / 180;
  return (point) => [(point[0] - longitude) * degreeM * Math.cos(radians), ((latitude - point[1]) * degreeM * (1 - ECCENTRICITY2)) / w];
}

/** A row's line, as straight legs. */
class Course {
  legs = [];
  lengthM = 0;

  constructor(points) {
    this.points = points;
    points.slice(1).forEach(([toX, toY], i) => {
      const [x, y] = points[i], lengthM = Math.hypot(toX - x, toY - y);
      if (lengthM > 0) this.legs.push({ x, y, dx: (toX - x) / lengthM, dy: (toY - y) / lengthM, fromM: this.lengthM, toM: (this.lengthM += lengthM) });
    });
  }

  /** The points of a stretch, so far to the right of the line. */
  beside(fromM, toM, rightM) {
    const points = [];
    for (const leg of this.legs) {
      if (leg.toM <= fromM || leg.fromM >= toM) continue;
      for (const alongM of [Math.max(fromM, leg.fromM) - leg.fromM, Math.min(toM, leg.toM) - leg.fromM]) {
        points.push([leg.x + leg.dx * alongM - leg.dy * rightM, leg.y + leg.dy * alongM + leg.dx * rightM]);
      }
    }
    return points;
  }

  /** Where a point lies: how far along the line, to its right, and from it. */
  locate([x, y]) {
    return this.legs.map((leg) => {
      const aheadM = (x - leg.x) * leg.dx + (y - leg.y) * leg.dy, rightM = (y - leg.y) * leg.dx - (x - leg.x) * leg.dy;
      const withinM = Math.min(Math.max(aheadM, 0), leg.toM - leg.fromM);
      return { alongM: leg.fromM + withinM, rightM, awayM: Math.hypot(aheadM - withinM, rightM) };
    }).reduce((a, b) => (b.awayM < a.awayM ? b : a));
  }
}

export function bounds(points) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

export class Ground {
  constructor(forecast) {
    const metres = planeAt(forecast.blocks[0].outline[0][0][0]);
    this.forecast = forecast;
    this.blocks = forecast.blocks.map((block) => {
      const spacingM = Math.min((block.area_ha * 1e4) / block.length_m || WIDEST_M, WIDEST_M);
      const rows = (block.rows ?? []).map((row) => ({ block, row, spacingM, course: new Course(row.line.map(metres)) }));
      const rings = (block.outline ?? []).flat().map((ring) => ring.map(metres));
      return { block, rows, rings, spacingM, points: [...rings.flat(), ...rows.flatMap(({ course }) => course.points)] };
    });
    this.rows = this.blocks.flatMap(({ rows }) => rows);
    this.points = this.blocks.flatMap(({ points }) => points);
    const byName = new Map(this.rows.map((row) => [JSON.stringify([row.block.name, row.row.name]), row]));
    this.find = (block, row) => byName.get(JSON.stringify([block, row]));
  }

  /** The stretch of row side at a point, if there is one within reach. */
  stretchAt(point, reachM) {
    let best;
    for (const row of this.rows) {
      const place = row.course.locate(point);
      if (place.awayM < (best?.awayM ?? Math.max(reachM, row.spacingM / 2))) best = { ...place, ...row };
    }
    if (!best) return null;
    const side = best.rightM < 0 ? "left" : "right", stretches = best.row[side].per_metre.length, stepM = best.course.lengthM / stretches;
    const index = Math.min(Math.floor(best.alongM / stepM), stretches - 1);
    return { block: best.block.name, row: best.row.name, side, index, fromM: index * stepM, toM: (index + 1) * stepM };
  }
}
