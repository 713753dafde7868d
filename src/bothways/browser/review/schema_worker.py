"""The process that checks input against a page's schema: a JSON line in, a JSON line out.

It runs as a script, and imports nothing of Bothways, so that it starts quickly.
"""

import json
import signal
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable


def _pattern(_validator: Any, pattern: str, instance: Any, _schema: Any) -> Iterator[ValidationError]:
    # Unlike `re`, `regex` knows what JavaScript authors write, such as \p{L} and (?<name>...).
    if isinstance(instance, str) and not regex.search(pattern, instance):
        yield ValidationError(f"does not match {pattern!r}")


@cache
def _checker(draft: type) -> Any:
    return validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def problem(schema: dict[str, Any], arguments: Any) -> str | None:
    try:
        checker = _checker(validators.validator_for(schema, default=Draft202012Validator))
        # An empty registry fetches nothing; the default one would fetch a remote $ref.
        error = best_match(checker(schema, registry=Registry()).iter_errors(arguments))
    except Unresolvable:
        return "The tool's schema has a $ref that it does not define, and references are never fetched."
    except Exception as failure:
        return f"The tool's schema is not valid JSON Schema ({type(failure).__name__})."
    if error is None:
        return None
    # The value may be a password, and this message is recorded.
    message = error.message.replace(repr(error.instance), "the value", 1)
    return f"The input does not fit the tool's schema at {error.json_path[:200]}: {message[:500]}"


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the host's to handle
    print(flush=True)
    for line in sys.stdin.buffer:
        print(json.dumps(problem(*json.loads(line))), flush=True)
