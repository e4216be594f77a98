"""Ranked lists, labels and measures."""
