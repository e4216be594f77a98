from facecore.methods.protocol import Method

RUNS: dict[str, Method] = {}
