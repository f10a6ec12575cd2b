"""Whether a replay reproduces, and where two runs differ."""
