"""How a network's file begins, in each format that `export` writes."""

import re

from bnvar._writing import FileKind

_OPENING = re.compile(
    rb"""\s*(
        (<\?xml[^>]*>\s*)?<graphml\b
      | (network|(strict\s+)?(di)?graph|p?dag|pag)(\s+(\w+|"[^"\n]*"))?\s*\{  # BIF, DOT, dagitty
      | (\[[^][\n]+\])+(\[[^][\n]*)?\s*\Z                                # a model string, perhaps cut short
    )""",
    re.VERBOSE,
)
NETWORK = FileKind("an exported network", _OPENING.match)
