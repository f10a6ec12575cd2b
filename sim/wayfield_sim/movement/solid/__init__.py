"""The solid crowd model: units never overlap, and nobody is pushed.

A walker sidesteps (`steering`). If that gains nothing it takes right of way (`leading`), and
others back away (`yielding`) or walk off its route (`retreat`). Round those that need not move,
it searches (`jams`).
"""
