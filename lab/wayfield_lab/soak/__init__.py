"""Seeded matches, played to find faults.

match -> network, evidence -> inspector, director -> chaos -> jobs
"""
