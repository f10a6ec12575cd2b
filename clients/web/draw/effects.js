// What passes in a fight: shots, blows, projectiles, casts, healing and deaths.

import { FACING_STEPS, TICKS_PER_SECOND } from "../client.js";
import { ALARM, FIRE, INK, PAPER, TEAL, VIOLET, faded, playerColour } from "../palette.js";
import { named } from "../tables.js";
import { RECENT_TICKS } from "../world.js";
import { titled } from "../words.js";
import { badge, circle, paint, trace } from "./pen.js";
import { radiusOnScreen } from "./units.js";

const EFFECTS_MAX = 400; // the latest, so that a great battle still draws quickly
const BLOW_TICKS = 3;

export const drawShot = (pen, from, to, opacity = 1) =>
  paint(pen, { stroke: faded(FIRE, opacity), width: 2 }, () => trace(pen, [from, to]));

const cross = (pen, [x, y], reach, turn) => {
  for (const angle of [turn, turn + Math.PI / 2]) {
    const [dx, dy] = [reach * Math.cos(angle), reach * Math.sin(angle)];
    trace(pen, [
      [x - dx, y - dy],
      [x + dx, y + dy],
    ]);
  }
};

// By event. `left` falls from 1 to 0 as the effect fades.
const EFFECTS = {
  damaged({ pen, camera, age }, victim, attacker) {
    const left = 1 - age / BLOW_TICKS;
    if (left <= 0) return;
    const at = camera.toScreen(victim.point);
    if (attacker && !attacker.kind.projectile_speed)
      drawShot(pen, camera.toScreen(attacker.point), at, left);
    paint(pen, { stroke: faded(ALARM, left), width: 2 }, () =>
      circle(pen, ...at, radiusOnScreen(victim.kind, camera) + 2),
    );
  },
  healed({ pen, camera, left }, patient) {
    const [x, y] = camera.toScreen(patient.point);
    const top = y - radiusOnScreen(patient.kind, camera) - 6 - 10 * (1 - left);
    paint(pen, { stroke: TEAL, width: 2.5, halo: true }, () => cross(pen, [x, top], 4, 0));
  },
  died({ pen, camera, left }, { kind, owner, point }) {
    if (kind.resource) return;
    paint(pen, { stroke: faded(playerColour(owner), left), width: 2 }, () =>
      cross(pen, camera.toScreen(point), radiusOnScreen(kind, camera), Math.PI / 4),
    );
  },
  cast({ pen, camera, world, event, left }, caster) {
    const [from, at] = [caster.point, event.at ?? caster.point].map(camera.toScreen);
    const area = named(world.tables.abilities, event.name)?.area ?? 0;
    paint(pen, { fill: faded(VIOLET, 0.2 * left), stroke: faded(VIOLET, left), width: 1.5 }, () => {
      trace(pen, [from, at]);
      circle(pen, ...at, Math.max(area * camera.scale, 5));
    });
    if (area) badge(pen, titled(event.name), ...at, VIOLET, 10);
  },
};

export function drawEffects(pen, camera, world) {
  const find = (id) => world.get(id) ?? world.gone.get(id)?.entity;
  const events = world.recent.filter(({ type }) => Object.hasOwn(EFFECTS, type));
  for (const event of events.slice(-EFFECTS_MAX)) {
    const age = Math.max(world.tick - event.tick - 1 + world.blend, 0);
    const scene = { pen, camera, world, event, age, left: 1 - age / RECENT_TICKS };
    const subject = find(event.entity);
    if (subject) EFFECTS[event.type](scene, subject, world.get(event.target));
  }
  for (const projectile of world.view?.projectiles() ?? [])
    drawFlight(pen, camera, world, projectile);
}

/** Between ticks it is drawn back along its way, as units are. */
function drawFlight(pen, camera, world, { kind: name, owner, x, y, facing }) {
  const kind = world.kindNamed(name);
  const angle = (2 * Math.PI * facing) / FACING_STEPS;
  const behind = (kind.projectile_speed / TICKS_PER_SECOND) * (1 - world.blend);
  const at = camera.toScreen([x - behind * Math.cos(angle), y - behind * Math.sin(angle)]);
  drawProjectile(pen, at, angle, playerColour(owner), kind.splash ? 4.5 : 2.5);
}

export function drawProjectile(pen, [x, y], angle, colour, radius) {
  const tail = [x - 4 * radius * Math.cos(angle), y + 4 * radius * Math.sin(angle)];
  paint(pen, { stroke: faded(INK, 0.6), width: radius / 2 }, () => trace(pen, [tail, [x, y]]));
  paint(pen, { fill: colour, stroke: PAPER }, () => circle(pen, x, y, radius));
}
