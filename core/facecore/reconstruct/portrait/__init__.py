"""A face from one photograph, or from a few of one person: by a morphable model, or from shading."""
