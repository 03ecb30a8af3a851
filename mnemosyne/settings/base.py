"""Where things are, and how they are reached."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import environ

from ledger import keyring, limits
from mnemosyne import folder

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # many small products, in several processes

env = environ.Env()
PRODUCTION = folder.is_production()
DATA_DIR = folder.prepare()
SECRET_KEY = keyring.current().django

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent.parent
ASSETS_DIR = _package if (_package / "templates").is_dir() else _package.parent

ROOT_URLCONF = "mnemosyne.urls"
AUTH_USER_MODEL = "ledger.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"
USE_I18N = False
APPEND_SLASH = False

SITE_URL = env.str("MNEMOSYNE_URL", "https://localhost" if PRODUCTION else "http://127.0.0.1:8000").rstrip(
    "/"
)
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "localhost", "127.0.0.1"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# An upload is personal text, so it never goes to a temporary file.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE = limits.UPLOAD_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000

globals().update(
    env.email_url("EMAIL_URL", "smtp://localhost" if PRODUCTION else f"filemail:///{DATA_DIR}/mail")
)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = SERVER_EMAIL = env.str("MNEMOSYNE_MAIL_FROM", f"mnemosyne@{ALLOWED_HOSTS[0]}")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "mnemosyne.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": env.str("MNEMOSYNE_LOG_LEVEL", "WARNING")},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
