"""Finds faults in a match from its frames alone, with geometry of its own.

Kernels follow every unit and raise an alert when one looks wrong. Alerts are rare, so Python then
looks for an exemption, and an alert with none is a finding.

    diagnosis -> rts, hex -> exemptions, ledger, walls -> policies -> solid, flow -> frame_passes
              -> motion, bodies -> reachability -> buckets, ground -> state
"""
