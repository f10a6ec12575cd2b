"""Warcraft III maps: `archive` finds the members, `members` parses them, `reading` joins them."""
