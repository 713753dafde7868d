"""URLs and origins, spelled as a browser spells them."""

from collections.abc import Collection

from pydantic import AnyUrl, ValidationError

from bothways import SetupError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def parse_url(text: str) -> AnyUrl:
    try:
        return AnyUrl(text.strip())
    except ValidationError:
        raise SetupError(f"{text[:200]!r} is not a URL. Write it whole, such as https://example.com.") from None


def origin_of(text: str) -> str:
    url = parse_url(text)
    port = "" if url.port in (None, _DEFAULT_PORTS.get(url.scheme)) else f":{url.port}"
    return f"{url.scheme}://{url.host or ''}{port}"


def parse_origin(text: str) -> str:
    """The origin that a person means by an origin or a URL."""
    if "://" not in text or "*" in text.partition("?")[0]:
        raise SetupError(f"{text!r} is not an origin. Write one such as https://example.com, with no wildcard.")
    return origin_of(text)


def scheme_allowed(url: str, extra_schemes: Collection[str]) -> bool:
    return url.partition(":")[0] in {*_DEFAULT_PORTS, *extra_schemes}
