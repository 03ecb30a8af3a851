"""Each module of this package holds the settings of one topic."""

from mnemosyne.settings.anchors import *  # noqa: F403
from mnemosyne.settings.api import *  # noqa: F403
from mnemosyne.settings.base import *  # noqa: F403
from mnemosyne.settings.databases import *  # noqa: F403
from mnemosyne.settings.jobs import *  # noqa: F403
from mnemosyne.settings.pages import *  # noqa: F403
from mnemosyne.settings.recipients import *  # noqa: F403
