"""A small set of simulated scans to try the product on."""

from pathlib import Path

import numpy as np

from facecore.io import write_scan, write_table
from facecore.model.files import builtin_face
from facecore.simulate.people import Person
from facecore.simulate.scanner import Scanner

SCANNER = Scanner(grazing_degrees=84, holes=1, spikes=0.0002)
VIEWS = {"front": 0.0, "left": -40, "right": 40, "profile": -70}


def write_demo(folder: Path, *, people: int = 10, seed: int = 0) -> list[Path]:
    """Write `queries/`, `gallery/` and `labels.csv`, and list the scans. Each query makes a gesture."""
    model, rng, labels = builtin_face(), np.random.default_rng(seed), {}
    for number in range(1, people + 1):
        person, name = Person.draw(model, rng), f"simulated-{number:02d}"
        gesture = list(model.gestures)[(number - 1) % len(model.gestures)]
        shots = [("gallery", view, person.head(), yaw) for view, yaw in VIEWS.items()]
        shots.append(("queries", gesture.replace(" ", "-"), person.head(gesture), rng.uniform(-20, 20)))
        for part, title, head, yaw in shots:
            scan, _ = SCANNER.scan(head, rng, yaw=yaw, pitch=rng.uniform(-10, 10))
            file = folder / part / f"{name}-{title}.ply"
            write_scan(file, scan)
            labels[file] = name
    write_table(
        folder / "labels.csv", ("file", "person"), ((file.name, name) for file, name in labels.items())
    )
    return list(labels)
