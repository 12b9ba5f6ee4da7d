"""The Numba kernels.

A few criteria serve all the searches: see `contract`.
"""
