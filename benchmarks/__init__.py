"""Timings beside the peers. `python -m benchmarks --help` lists the parts."""
