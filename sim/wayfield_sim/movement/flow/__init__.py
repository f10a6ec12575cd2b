"""The flow crowd model: friends push and squeeze past each other, and all else is solid.

In its turn a walker only says where it is heading. Once every unit has had its turn:

1. each one looks at its neighbours and wishes for one step (`wishes`);
2. overlapping friends are moved apart, in a few rounds (`contacts`);
3. each move is made legal against terrain and solid units, and taken (`moves`).

A walker that gains no ground shrinks its contact distance to friends, in the end to nothing. Then
it takes its own step along its route, which is why friends cannot lock. This is position-based
dynamics, with Jacobi rounds so that no result depends on the order of the pairs.
"""
