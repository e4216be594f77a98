from facecore.methods.protocol import Method
from facecore.methods.salient.method import PointMatches, SalientMatching, features_of

RUNS: dict[str, Method] = {
    "salient-1": SalientMatching(ratio=0.8),
    "salient-2": SalientMatching(ratio=0.75),
    "salient-3": SalientMatching(ratio=0.7),
    "salient-4": SalientMatching(ratio=0.75, field="maximum"),
    "salient-5": SalientMatching(ratio=0.75, field="minimum"),
    "salient-dense": SalientMatching(ratio=0.7, points=300),
}

__all__ = ["RUNS", "PointMatches", "SalientMatching", "features_of"]
