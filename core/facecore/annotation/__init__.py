"""Putting landmarks on scans: schemes, names, and points that come from other programs."""
