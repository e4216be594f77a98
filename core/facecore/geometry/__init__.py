"""Surfaces and point clouds, with no knowledge of faces."""
