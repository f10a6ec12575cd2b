"""Seeded matches, played to find faults.

match -> network, evidence -> checked_game, order_source -> chaos -> jobs
"""
