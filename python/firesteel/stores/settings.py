"""What the stores' Hadoop settings have in common."""

from collections.abc import Mapping


class Refused(Exception):
    """Its text completes "Firesteel does not support"."""


def under(prefix: str, settings: Mapping[str, str]) -> dict[str, str]:
    """The settings that start so and have a value, without that start."""
    found = {key.removeprefix(prefix): value.strip() for key, value in settings.items() if key.startswith(prefix)}
    return {key: value for key, value in found.items() if value}


def is_on(value: str) -> bool:
    return value.lower() == "true"


def scheme_and_host(endpoint: str, is_secure: bool) -> tuple[str, str]:
    scheme, _, host = endpoint.rpartition("://")
    if "@" in host:
        raise Refused("credentials inside the address of an endpoint")
    return scheme.lower() or ("https" if is_secure else "http"), host.rstrip("/")
