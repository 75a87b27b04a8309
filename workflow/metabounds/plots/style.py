"""The size and the font of the figures. It loads nothing, as Snakemake builds it for each job."""

from dataclasses import dataclass

TEXT_WIDTH, FONT_SIZE = 7.2, 8.5  # inches and points, at which every plot is designed
FONT = "DejaVu Sans"  # ships with matplotlib, so every machine has it


@dataclass(frozen=True)
class Style:
    width_inches: float = TEXT_WIDTH
    font: str = FONT
    font_size_points: float | None = None

    @property
    def scale(self) -> float:
        """Of text and heights. Unless a size is given, text shrinks with a narrow figure."""
        if self.font_size_points is None:
            return min(self.width_inches / TEXT_WIDTH, 1)
        return self.font_size_points / FONT_SIZE
