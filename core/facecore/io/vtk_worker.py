"""A script that saves a VTK file's surface as `arrays.npz`. It imports nothing of ours, to start fast."""

import sys
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy


def surface_in(name: str) -> Any:
    reader: Any
    if name.endswith(".vtp"):
        from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

        reader = vtkXMLPolyDataReader()
    else:
        from vtkmodules.vtkIOLegacy import vtkDataSetReader

        reader = vtkDataSetReader()
        reader.ReadAllColorScalarsOn()
    reader.SetFileName(name)
    reader.Update()
    if reader.GetOutput().IsA("vtkPolyData"):
        return reader.GetOutput()
    from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter

    skin = vtkGeometryFilter()
    skin.SetInputData(reader.GetOutput())
    skin.Update()
    return skin.GetOutput() if skin.GetOutput().GetNumberOfPoints() else reader.GetOutput()


def arrays_of(surface: Any) -> dict[str, Any]:
    if not surface.GetNumberOfPoints():
        return {}
    arrays = {"points": surface.GetPoints().GetData()}
    if surface.IsA("vtkPolyData"):
        for name, cells in ("polygons", surface.GetPolys()), ("strips", surface.GetStrips()):
            if cells.GetNumberOfCells():
                arrays |= {name: cells.GetConnectivityArray(), f"{name}_offsets": cells.GetOffsetsArray()}
    data = surface.GetPointData()
    for array in map(data.GetArray, range(data.GetNumberOfArrays())):
        if array and array.GetDataTypeSize() == 1 and array.GetNumberOfComponents() in (3, 4):
            arrays.setdefault("colours", array)
    return {name: vtk_to_numpy(array) for name, array in arrays.items()}  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    np.savez("arrays.npz", **arrays_of(surface_in(sys.argv[1])))
