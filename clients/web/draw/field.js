// The real-time game's two pictures: the ground, which seldom changes, and what moves on it.

import { CELL } from "../client.js";
import { drawEffects } from "./effects.js";
import { overviewOf, drawFixtures } from "./fixtures.js";
import { Fog } from "./fog.js";
import { drawPlans } from "./plans.js";
import { drawRegions } from "./regions.js";
import { drawStatus } from "./status.js";
import { Terrain } from "./terrain.js";
import { Units, drawSelectedFixtures } from "./units.js";

const FIXTURE_PIXELS_MIN = 1.5; // of a cell; under it the overview is drawn instead

export class Field {
  #units = new Units();
  #overview = { fixtures: null, image: null };

  constructor(world) {
    this.world = world;
    this.terrain = new Terrain(world.scenario.ground, world.bounds);
    this.fog = new Fog(world);
  }

  /** Take in a new view. Returns the things that the ground's picture is made from. */
  update() {
    if (this.world.fogged) this.fog.update();
    return [this.world.fixtures, this.fog.image];
  }

  drawGround(pen, camera) {
    const { fixtures } = this.world;
    if (CELL * camera.scale >= FIXTURE_PIXELS_MIN) {
      this.terrain.draw(pen, camera);
      drawFixtures(pen, camera, this.world);
    } else {
      if (this.#overview.fixtures !== fixtures)
        this.#overview = { fixtures, image: overviewOf(this.terrain, this.world) };
      this.terrain.draw(pen, camera, this.#overview.image);
    }
    this.fog.draw(pen, camera);
    drawRegions(pen, camera, this.world.tables.regions);
  }

  drawUnits(pen, camera, selected) {
    const { world } = this;
    drawPlans(pen, camera, world, selected);
    this.#units.draw(pen, camera, world, selected);
    drawSelectedFixtures(pen, camera, selected);
    drawStatus(pen, camera, world);
    drawEffects(pen, camera, world);
  }
}
