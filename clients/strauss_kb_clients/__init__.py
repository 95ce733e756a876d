import sys

# Every entry point imports this package before it reaches a module that Windows lacks.
if sys.platform == "win32":
    sys.exit("strauss-kb: error: native Windows is not supported. Install and run it in WSL.")
