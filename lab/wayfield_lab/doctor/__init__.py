"""Finds faults in a match from its frames alone, with geometry of its own.

Kernels follow every unit and raise an alert when one looks wrong. Alerts are rare, so Python then
looks for an innocent cause, and what has none is a finding.

    diagnosis -> exemptions, ledger, walls -> policies -> solid, flow -> rounds -> motion, bodies
              -> reachability -> buckets, ground -> state
"""
