// What a right click means for each selected unit.

import { FLAG, RESOURCES } from "../codes.js";

/** The orders for these rows, given a click on a point and perhaps an entity. */
export function ordersFor(world, rows, { point, target }) {
  const { table } = world;
  const other = table.rowOf(target);
  const byType = Map.groupBy(rows, (row) => intent(world, row, other));
  byType.delete(null);
  return [...byType].map(([type, group]) => {
    const order = { type, units: group.map((row) => table.id[row]) };
    if (type === "move" || type === "rally") return { ...order, to: point };
    return type === "return_resources" ? order : { ...order, target };
  });
}

function intent(world, row, other) {
  const { table } = world;
  const kind = world.kindOf(row);
  const plain = kind.movement ? "move" : kind.trains.length ? "rally" : null;
  if (other < 0 || other === row) return plain;
  const its = world.kindOf(other);
  const isFriend = world.isFriend(other);
  if (kind.movement && its.gate_reach) return "use_gate";
  if (its.resource) return kind[`${its.resource}_load`] ? "harvest" : plain;
  if (!isFriend) return table.owner[other] >= 0 && kind.damage ? "attack" : plain;
  if (!kind.movement) return plain;
  if (its.movement) return "follow";
  const isUnfinished = table.flags[other] & FLAG.UNFINISHED;
  if (!isUnfinished && its.accepts.includes(RESOURCES[table.carrying[row]]))
    return "return_resources";
  return kind.builds.length && (isUnfinished || table.hp[other] < its.hp) ? "repair" : plain;
}
