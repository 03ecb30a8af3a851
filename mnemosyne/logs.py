"""One JSON object a line, with nothing that a caller typed."""

import json
import logging
import traceback
from datetime import UTC, datetime

from ledger import ids


class JsonFormatter(logging.Formatter):
    """Of an exception it keeps the type and the frames: its message could quote personal text.

    For the same reason it leaves unfilled the messages of Django, which name paths, and of failed tasks.
    """

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        unfilled = error is not None or record.name.startswith("django")
        line: dict[str, object] = {
            "time": ids.timestamp(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname,
            "logger": record.name,
            "message": str(record.msg) if unfilled else record.getMessage(),
        }
        if error is not None:
            line["error"] = type(error).__qualname__
            frames = traceback.walk_tb(error.__traceback__)
            line["frames"] = [f"{frame.f_globals.get('__name__')}:{number}" for frame, number in frames]
        return json.dumps(line)
