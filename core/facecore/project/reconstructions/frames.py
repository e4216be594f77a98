from facecore.project.reconstructions.request import Reconstructor

RUNS: dict[str, Reconstructor] = {}
