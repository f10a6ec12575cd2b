// Keeps every worker harvesting, then prints the result as one line of JSON.
//
//     node examples/harvester.js [HOST:PORT [MATCH]]

import { connect } from "wayfield-client";

const GOLD_MINERS_PER_WOODCUTTER = 2;
const TICKS_BETWEEN_ORDERS = 10;

function nearest(entities, { x, y }) {
  const distance = (entity) => Math.hypot(entity.x - x, entity.y - y);
  return entities.reduce((best, next) => (distance(next) < distance(best) ? next : best));
}

/** An order for each idle worker. Kinds are told by what they can do, so any map will serve. */
function* harvestOrders(view, { player, scenario: { kinds } }) {
  const entities = view.entities();
  const canHarvest = ({ kind }, resource) => kinds[kind][`${resource}_load`] > 0;
  const workers = entities.filter(
    (entity) =>
      entity.owner === player && (canHarvest(entity, "gold") || canHarvest(entity, "lumber")),
  );
  for (const [place, worker] of workers.entries()) {
    if (!worker.idle) continue;
    const cutsWood = place % (GOLD_MINERS_PER_WOODCUTTER + 1) === GOLD_MINERS_PER_WOODCUTTER;
    const sources = (cutsWood ? ["lumber", "gold"] : ["gold", "lumber"])
      .filter((resource) => canHarvest(worker, resource))
      .map((resource) => entities.filter(({ kind }) => kinds[kind].resource === resource))
      .find((found) => found.length);
    if (sources) yield { type: "harvest", units: [worker.id], target: nearest(sources, worker).id };
  }
}

async function play(address = "127.0.0.1:7777", match) {
  const password = process.env.WAYFIELD_PASSWORD;
  const game = await connect(address, { name: "harvester", match, password });
  try {
    if (game.scenario.ruleset !== "rts") throw new Error("this match has nothing to harvest");
    let resources;
    let nextOrdersTick = 0;
    for await (const view of game) {
      resources = view.resources;
      if (view.tick < nextOrdersTick) continue;
      nextOrdersTick = view.tick + TICKS_BETWEEN_ORDERS;
      for (const order of harvestOrders(view, game)) game.send(order);
    }
    console.log(JSON.stringify({ player: game.player, ...game.result, resources }));
  } finally {
    await game.leave();
  }
}

play(...process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
