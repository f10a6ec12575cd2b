"""Legal steps along a route, among other units. Nothing here chooses a target."""
