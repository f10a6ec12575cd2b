"""Warcraft III maps.

`archive` finds the members, and `members`, `object_data` and `script` parse them. `destructables`
and `units` decide what each object becomes, by the tables in `stock` and `textures`. `reading`
joins the results.
"""
