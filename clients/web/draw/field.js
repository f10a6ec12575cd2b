// The real-time game's two pictures: the ground, which seldom changes, and what moves on it.

import { CELL } from "../codes.js";
import { overviewOf, drawFixtures } from "./fixtures.js";
import { Fog } from "./fog.js";
import { Terrain } from "./terrain.js";
import { Units, drawHealth, drawSelectedFixtures } from "./units.js";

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
      drawFixtures(pen, camera, fixtures);
    } else {
      if (this.#overview.fixtures !== fixtures)
        this.#overview = { fixtures, image: overviewOf(this.terrain, fixtures) };
      this.terrain.draw(pen, camera, this.#overview.image);
    }
    this.fog.draw(pen, camera);
  }

  drawUnits(pen, camera, selectedRows) {
    this.#units.draw(pen, camera, this.world, selectedRows);
    drawSelectedFixtures(pen, camera, this.world, selectedRows);
    drawHealth(pen, camera, this.world);
  }
}
