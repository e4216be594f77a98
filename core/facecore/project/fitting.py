"""Fitted and registered meshes, and their coefficients, as files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from facecore.annotation.proposals import through
from facecore.arrays import Array
from facecore.errors import BadFileError, FaceError
from facecore.geometry.triangles import renumbered
from facecore.io import write_scan, write_table
from facecore.methods import METHODS
from facecore.methods.protocol import Fits
from facecore.model.face import FaceFit
from facecore.model.shape import Region
from facecore.model.warp import register
from facecore.project.analysis import Analysis
from facecore.project.batch import Batch
from facecore.project.entry import Entry
from facecore.project.exports import mirrored_paths
from facecore.project.overwriting import check_mesh_replaceable
from facecore.scan import Scan

KINDS = "fitted", "registered"
TABLE, FIRST_COLUMNS = "coefficients.csv", ("file", "residual_mm")
COMMENT = "a fit made by faceviewer"


def fitting_method(name: str) -> Fits:
    if isinstance(method := METHODS[name], Fits):
        return method
    raise FaceError(f"the method {name} fits no model")


def fit_of(analysis: Analysis, method: Fits) -> FaceFit:
    """Through the points that people confirmed on the scan, where the model knows them."""
    fit, matrix = method.fit(analysis.subject), analysis.pose.matrix
    if analysis.settings.init not in (None, "manual") or matrix is None:
        return fit
    return through(
        fit, fit.model.landmark_names, fit.model.landmark_anchors, analysis.entry.landmarks, matrix
    )


def meshes_of(fit: FaceFit, to_upright: Array) -> tuple[Scan, Scan]:
    """The model's outer skin as fitted, and then drawn onto the scan, in the file's frame and unit."""
    model = fit.model
    outer = model.triangles[(model.region[model.triangles] != Region.HIDDEN).any(axis=1)]
    used, triangles = renumbered(outer)
    fitted, registered = (
        Scan(vertices[used], triangles).moved(np.linalg.inv(to_upright))
        for vertices in (fit.vertices(), register(fit).vertices)
    )
    return fitted, registered


def write_fits(entries: Sequence[Entry], method: Fits, batch: Batch, folder: Path) -> int:
    """Write `fitted/`, `registered/` and `coefficients.csv`, and count the scans that have a fit."""
    batch = replace(batch, settings=batch.settings.for_method(method))
    files = [mirrored_paths(entries, folder / kind, ".ply") for kind in KINDS]
    inputs = {entry.path.resolve() for entry in entries}
    if clash := next((file for kind in files for file in kind.values() if file.resolve() in inputs), None):
        raise BadFileError(clash, "is an input, and would be overwritten")

    def write(analysis: Analysis) -> dict[str, float]:
        if analysis.pose.matrix is None:
            batch.observer.no_face(analysis.entry, analysis.pose.verdict.reason)
            return {}
        paths = [kind[analysis.entry] for kind in files]
        for path in paths:
            check_mesh_replaceable(path, COMMENT, "fit")
        fit = fit_of(analysis, method)
        for path, mesh in zip(paths, meshes_of(fit, analysis.pose.matrix)):
            write_scan(path, replace(mesh, sizeless=analysis.scan.sizeless), COMMENT)
        return coefficients_of(fit)

    results = batch.run("Fitting", write, entries)
    rows = {entry.name: result for entry, result in results if isinstance(result, dict) and result}
    columns = list(dict.fromkeys([*FIRST_COLUMNS, *next(iter(rows.values()), ())]))
    write_table(folder / TABLE, columns, ([name, *row.values()] for name, row in rows.items()))
    return len(rows)


def coefficients_of(fit: FaceFit) -> dict[str, float]:
    estimate, contact = fit.fine.estimate, fit.fine.contact
    row = {
        "residual_mm": fit.residual_mm,
        "inlier_share": float(np.mean(contact.inliers)),
        "size": estimate.size,
    }
    for kind, weights in ("identity", estimate.identity), ("expression", estimate.expression):
        row |= {f"{kind}_{number}": weight for number, weight in enumerate(weights, 1)}
    return {name: round(float(value), 5) for name, value in row.items()}
