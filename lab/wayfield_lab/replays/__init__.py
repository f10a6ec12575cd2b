"""Recording, opening and converting replays."""
