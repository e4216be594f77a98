"""FRGC, Bosphorus, PLY grids and PCD, all holding one planted grid."""

import gzip
import struct

import numpy as np
import pytest

from facecore.io import read_scan

ROWS, COLUMNS = 6, 5
Y, X = np.mgrid[ROWS:0:-1, :COLUMNS] + 0.5
GRID = np.stack([X, Y, 0.25 * X - 1500])
GRID[2, :, -1] -= 300  # the wall behind
VALID = np.ones((ROWS, COLUMNS), bool)
VALID[0, 0] = False
POINTS = GRID[:, VALID].T


def frgc(rows=ROWS):
    blocks = [VALID.astype(int), *np.where(VALID, GRID, -999999.0)]
    body = "\n".join(" ".join(map(str, block.flat)) for block in blocks)
    return f"{rows} rows\n{COLUMNS} columns\npixels (flag X Y Z):\n{body}\n"


def bosphorus(v=1 - Y / 7):
    planes = np.stack([*np.where(VALID, GRID, -1e9), X / 5, v])[:, ::-1]
    header = struct.pack("<HHdH5sI", ROWS, COLUMNS, -1e9, 5, b"a.png", planes.size)
    return header + planes.astype("<f8").tobytes()


def grid_ply(encoding):
    header = (
        f"ply\nformat {encoding} 1.0\nobj_info num_cols {COLUMNS}\nobj_info num_rows {ROWS}\n"
        f"element vertex {len(POINTS)}\nproperty double x\nproperty double y\nproperty double z\n"
        f"element range_grid {VALID.size}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    if encoding == "ascii":
        rows = [*(" ".join(map(str, p)) for p in POINTS), "0", *(f"1 {n}" for n in range(len(POINTS)))]
        return header + "\n".join(rows)
    cells = b"".join(struct.pack(">Bi", 1, n) for n in range(len(POINTS)))
    return header.encode() + POINTS.astype(">f8").tobytes() + b"\0" + cells


GRIDS = {
    "a.abs": frgc(),
    "windows.ABS": "\ufeff" + frgc().replace("\n", "\r\n\r\n").replace(" ", "\t"),
    "commas.abs": frgc().replace(".", ",").replace(" ", ";"),
    "Zoë 顔.ABS.GZ": gzip.compress(frgc().encode()),
    "a.bnt": bosphorus(),
    "text.ply": grid_ply("ascii"),
    "binary.ply": grid_ply("binary_big_endian"),
}


@pytest.mark.parametrize("name", GRIDS)
def test_a_grid_becomes_a_surface_that_faces_the_scanner_and_bridges_no_jump(save, name):
    scan = read_scan(save(name, GRIDS[name]))
    assert sorted(scan.vertices.tolist()) == sorted(POINTS.tolist())
    a, b, c = scan.vertices[scan.triangles].transpose(1, 0, 2)
    assert np.cross(b - a, c - a)[:, 2].tolist() == [1] * (2 * 5 * 3 - 1)
    assert scan.vertices[scan.triangles][..., 2].min() > -1600


@pytest.mark.parametrize(("v", "stem"), [(Y / 7, "a"), (1 - Y / 7, "renamed")])
def test_a_bosphorus_photograph_lies_upright_on_its_scan(save, paint, seen, v, stem):
    paint(f"{stem}.png", "red", "blue")
    scan = read_scan(save("renamed.bnt", bosphorus(v)))
    heights = scan.vertices[scan.triangles][..., 1].mean(axis=1)
    assert (seen(scan)[heights.argmax()], seen(scan)[heights.argmin()]) == ((255, 0, 0), (0, 0, 255))


RECORDS = np.zeros(VALID.size, [("xyz", "<f4", 3), ("rgb", "<u4"), ("more", "<f4", 2)])
RECORDS["xyz"], RECORDS["rgb"] = np.where(VALID, GRID, np.nan).reshape(3, -1).T, 0x102030


def pcd(encoding, body, points=VALID.size):
    return (
        "# .PCD v0.7\nVERSION .7\nFIELDS x y z rgb _\nSIZE 4 4 4 4 4\nTYPE F F F F F\nCOUNT 1 1 1 1 2\n"
        f"WIDTH {COLUMNS}\nHEIGHT {ROWS}\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {points}\nDATA {encoding}\n"
    ).encode() + body


def pcd_text(colour):
    return pcd("ascii", "".join(f"{x} {y} {z} {colour} 0 0\n" for x, y, z in RECORDS["xyz"]).encode())


def pcd_packed(last=b"\xe0\xe6\x00"):
    """Literal runs, and then one zero that is repeated 239 times."""
    plain = RECORDS["xyz"].T.tobytes() + RECORDS["rgb"].tobytes()
    packed = b"".join(b"\x1f" + plain[at : at + 32] for at in range(0, len(plain), 32)) + b"\0\0" + last
    return pcd("binary_compressed", struct.pack("<II", len(packed), RECORDS.nbytes) + packed)


@pytest.mark.parametrize(
    "content",
    [
        pcd_text(0x102030),
        pcd_text(np.uint32(0x102030).view(np.float32)),
        b"\xef\xbb\xbf" + pcd_text(0x102030).replace(b"\n", b"\r\n").replace(b".", b","),
        pcd("binary", RECORDS.tobytes() + bytes(100)),
        pcd_packed(),
    ],
    ids=["integer", "float", "windows", "binary", "packed"],
)
def test_pcd_gives_its_points_and_colours(save, content):
    scan = read_scan(save("a.pcd", content))
    assert np.array_equal(scan.vertices, POINTS)
    assert scan.colours.tolist() == [[0x10, 0x20, 0x30]] * len(POINTS)


FAULTS = [
    ("a.abs", frgc(rows=7), "cut off"),
    ("a.abs", frgc(rows=5), "declares only"),
    ("a.abs", frgc(rows=10**6), "cut off"),
    ("a.abs", frgc(rows=10**9), "the limit is"),
    ("a.abs", frgc().replace("1.5", "l.5"), "'l.5' where a number belongs"),
    ("a.abs.gz", gzip.compress(frgc().encode())[:-20], "cut off"),
    ("a.bnt", bosphorus()[:-8], "cut off"),
    ("a.ply", grid_ply("ascii").replace("num_rows 6", "num_rows 9999999999"), "grid cells"),
    ("a.pcd", pcd("binary", RECORDS.tobytes(), 10**7), "cut off"),
    ("a.pcd", pcd("ascii", b"", 10**9), "the limit is"),
    ("a.pcd", pcd_packed(b"\xff\xe6\xff"), "damaged"),
    ("a.pcd", pcd("binary_compressed", struct.pack("<II", 1, 24 * 10**7) + b"\0", 10**7), "cut off"),
]


@pytest.mark.parametrize(("name", "content", "cause"), FAULTS, ids=[name for name, _, _ in FAULTS])
def test_faults_are_named(save, refusal, name, content, cause):
    assert cause in refusal(save(name, content))
