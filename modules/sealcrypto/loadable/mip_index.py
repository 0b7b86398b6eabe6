"""Prints the package.json that offers the named files to mip."""

import json
import sys

print(json.dumps({"urls": [[f"sealcrypto/{name}", name] for name in sys.argv[1:]]}, indent=2))
