"""Files that people bring, read as streams of raw messages, and our own export.

All of it is synchronous and knows nothing of the store: run it in a worker thread.
"""

from bot.formats.file import File
from bot.formats.finding import files
from bot.formats.jsonl import export_header, export_lines
from bot.formats.reading import FORMATS, Reading, open_file
from bot.formats.saving import writing

__all__ = [
    "FORMATS",
    "File",
    "Reading",
    "export_header",
    "export_lines",
    "files",
    "open_file",
    "writing",
]
