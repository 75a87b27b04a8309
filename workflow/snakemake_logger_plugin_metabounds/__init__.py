"""`--logger metabounds`: one progress bar in place of Snakemake's account of each job.

Snakemake finds a logger by the name of its package, and imports it at every start.
"""

import sys
from dataclasses import dataclass, field
from logging import LogRecord
from typing import TYPE_CHECKING

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

if TYPE_CHECKING:
    from snakemake_logger_plugin_metabounds.display import Display


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):  # type: ignore[misc]
    full: bool = field(
        default=False, metadata={"help": "Show Snakemake's full output, not a progress bar."}
    )


class LogHandler(LogHandlerBase):  # type: ignore[misc]
    """While this does not write to the stream, Snakemake's own handler does."""

    writes_to_file = needs_rulegraph = has_filter = has_formatter = False

    def __post_init__(self) -> None:
        asked = self.common_settings
        wants_more = asked.verbose or asked.printshellcmds or asked.debug_dag or self.settings.full
        self.display: Display | None = None
        if sys.stderr.isatty() and not (wants_more or asked.dryrun or asked.quiet or asked.stdout):
            from snakemake_logger_plugin_metabounds import display

            self.display = display.Display(self.format, color=not asked.nocolor)

    @property
    def writes_to_stream(self) -> bool:
        return self.display is not None

    def emit(self, record: LogRecord) -> None:
        if self.display:
            self.display.show(record)

    def close(self) -> None:
        if self.display:
            self.display.close()
        super().close()
