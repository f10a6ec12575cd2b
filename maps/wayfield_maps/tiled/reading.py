"""A Tiled map as a Layout."""

from pathlib import Path

from wayfield_maps.layout import Layout, tally
from wayfield_maps.tiled.objects import Objects
from wayfield_maps.tiled.projection import Projection
from wayfield_maps.tiled.sources import Sources
from wayfield_maps.tiled.terrain import Terrain
from wayfield_protocol.kinds import Kinds
from wayfield_protocol.scenario import Ground


def read_tiled(path: Path, kinds: Kinds) -> Layout:
    """`kinds` are those that an object's class may name."""
    sources = Sources(path)
    projection = Projection(sources.content)
    tilesets = sources.tilesets()
    terrain = Terrain(sources.content, tilesets, projection)
    objects = Objects(terrain.grid, terrain.frame, projection, kinds, path.parent)
    objects.read(sources.objects(tilesets))
    height, width = terrain.grid.shape
    return Layout(
        Ground(width, height, terrain.grid.tobytes()),
        tuple(objects.entities),
        objects.starts(),
        objects.regions,
        unknown_ids={"objects": tally(objects.unknown)} if objects.unknown else {},
        notes=(*terrain.warnings(), *objects.warnings()),
        images=tuple(sources.images),
    )
