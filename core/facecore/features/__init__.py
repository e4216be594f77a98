"""Local features of surfaces."""
