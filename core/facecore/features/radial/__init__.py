"""Radial curves: section 6 of the SHREC'11 paper."""
