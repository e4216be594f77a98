"""The 3D view, its picking and its overlays."""
