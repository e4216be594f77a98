"""Radial curves: section 6 of the SHREC'11 paper. Its five runs, and one of our own."""

from facecore.methods.protocol import Method
from facecore.methods.radial.method import Radial

RUNS: dict[str, Method] = {
    "radial-1": Radial(elastic=False),
    "radial-2": Radial(),
    "radial-3": Radial(filtered=False),
    "radial-4": Radial(share=0.5),
    "radial-5": Radial(short_list=50),
    "radial-mirror": Radial(share=0.5, short_list=30, mirror=True),
}
