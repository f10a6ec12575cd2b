"""Finds faults in a match from its frames alone, with geometry of its own.

Kernels follow every unit and raise a sign when one looks wrong. Signs are rare, so Python then
looks for an innocent cause, and what has none is a finding.

    diagnosis -> excuses, ledger, walls -> policies -> solid, flow -> rounds -> motion, bodies
              -> reachability -> buckets, ground -> chart
"""
