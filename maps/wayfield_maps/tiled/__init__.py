"""Maps drawn in Tiled.

pytiled-parser reads the tilesets, objects and properties. It cannot be given a whole file: it
unpacks tile data without a bound, lacks the XML tile encoding, needs attributes that the format
makes optional, and lets a JSON template override its instance. So `tmx` and `tmj` walk the layers
and hand it each part, `tile_data` decodes the tiles, and `sources` follows the links to other
files. `terrain` and `objects` then say what it all means, and `reading` joins them.
"""
