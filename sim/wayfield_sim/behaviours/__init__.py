"""What each order means. A behaviour owns its target and its interaction range."""
