// What a right click means for each selected entity.

/** The orders for these entities, given a click on a point and perhaps an entity. */
export function ordersFor(world, entities, { point, target }) {
  const other = world.get(target);
  const byType = Map.groupBy(entities, (entity) => intent(entity, entity === other ? null : other));
  byType.delete(null);
  return [...byType].map(([type, group]) => {
    const units = group.map(({ id }) => id);
    if (type === "rally_on") return { type: "rally", units, target };
    if (type === "move" || type === "rally") return { type, units, to: point };
    return type === "return_resources" ? { type, units } : { type, units, target };
  });
}

function intent(entity, other) {
  const isEnemy = other && other.owner >= 0 && !other.isFriend && !other.kind.resource;
  if (isEnemy && entity.kind.damage) return "attack";
  if (entity.kind.movement) return (other && unitIntent(entity, other)) || "move";
  if (!entity.kind.trains.length) return null;
  return other?.kind.resource || (other?.isFriend && other.kind.movement) ? "rally_on" : "rally";
}

function unitIntent({ kind, cargo }, other) {
  const its = other.kind;
  if (its.gate_reach) return "use_gate";
  if (its.resource) return Object.hasOwn(kind.carries, its.resource) && "harvest";
  if (!other.isFriend) return null;
  if (its.movement) return "follow";
  if (!other.isUnfinished && its.accepts.includes(cargo?.name)) return "return_resources";
  return kind.builds.length > 0 && (other.isUnfinished || other.row.hp < other.hpMax) && "repair";
}
