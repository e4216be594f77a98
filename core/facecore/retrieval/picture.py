"""Ranked lists as one picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from facecore.arrays import Array
from facecore.io.atomic import replacing
from facecore.retrieval.labels import Labels
from facecore.retrieval.ranking import Ranking

CELL, HEADING, MATCHES = 184, 48, 5
BACKGROUND, TEXT, RIGHT = "#1b1e24", "#e6e8ec", "#58c98b"


def draw_rankings(
    path: Path, title: str, rankings: Sequence[Ranking], faces: Mapping[str, Array], labels: Labels
) -> None:
    """A row for each query: its face, then those of its best matches."""
    sheet = Image.new("RGB", (CELL * (MATCHES + 1), HEADING + CELL * len(rankings)), BACKGROUND)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    pen.text((16, 14), title, TEXT, ImageFont.load_default(18))
    for row, ranking in enumerate(rankings):
        cells = [(ranking.query, "query", TEXT)]
        for rank, match in enumerate(ranking.matches[:MATCHES], 1):
            same = labels.person(match.name) == labels.person(ranking.query)
            cells.append(
                (match.name, f"{rank}. {'same' if same else 'another'} person", RIGHT if same else TEXT)
            )
        for column, (name, caption, colour) in enumerate(cells):
            face = Image.fromarray(faces[name])
            x, y = CELL * column + CELL // 2, HEADING + CELL * row
            sheet.paste(face, (x - face.width // 2, y), face)
            pen.multiline_text(
                (x, y + face.height), f"{caption}\n{Path(name).stem}", colour, font, "ma", 2, "center"
            )
    with replacing(path) as scratch:
        sheet.save(scratch)
