import os

VERSION = "0.1.0"
# Installs from a clone share a version, so this tells one from another.
INSTALLED = str(os.stat(__file__).st_mtime_ns)
