"""The face model, and fitting it from a given pose."""
