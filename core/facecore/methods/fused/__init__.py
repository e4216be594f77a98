"""`fused`: how much likelier two scans are to show one face than two."""

from facecore.methods.fused.method import Fused

__all__ = ["Fused"]
