"""A client for a bucket, from the settings of Hadoop's S3A."""

import os
import re
from collections.abc import Mapping
from typing import Any

import pyarrow.fs

from firesteel.stores.settings import Refused, is_on, scheme_and_host, under

LARGEST_COPY = 5 * 10**9

# Passing over one of these would change who can read the data, or where requests go.
_UNBUILT = re.compile(
    r"(server-side-)?encryption[.-](algorithm|key)|acl\.default|create\.(storage\.class|header\..*)|accesspoint\..*"
    r"|requester\.pays\.enabled|custom\.signers|delegation\.token\.binding|assumed\.role\.(policy|sts\.endpoint)"
    r"|security\.credential\.provider\.path|endpoint\.fips"
)
_TAKE_KEYS = {"SimpleAWSCredentialsProvider", "TemporaryAWSCredentialsProvider", "BasicAWSCredentialsProvider"}
_TAKE_NOTHING = {"AnonymousAWSCredentialsProvider", "AnonymousCredentialsProvider"}
_IN_AWS_CHAIN = re.compile(
    r"(Default(AWS)?|EnvironmentVariable|Profile(AWS)?|InstanceProfile|IAMInstance|(EC2)?Container"
    r"|WebIdentityToken(File)?)CredentialsProvider(Chain|Wrapper)?"
)
_SECONDS = {"": 0.001, "ms": 0.001, "s": 1, "m": 60, "h": 3600}


def connect(scheme: str, bucket: str, settings: Mapping[str, str]) -> Any:
    return pyarrow.fs.S3FileSystem(**arguments(scheme, bucket, settings))


def arguments(scheme: str, bucket: str, settings: Mapping[str, str]) -> dict[str, Any]:
    keys = _keys_for(scheme, bucket, settings)
    for key, value in keys.items():
        if _UNBUILT.fullmatch(key) and value.lower() not in ("false", "none"):
            raise Refused(f"the setting fs.s3a.{key}")
    return {
        **_credentials(keys),
        **_address(bucket, keys),
        "proxy_options": _proxy(keys),
        "retry_strategy": pyarrow.fs.AwsStandardS3RetryStrategy(max(int(keys.get("attempts.maximum", 5)), 0) + 1),
        "connect_timeout": _duration(keys, "connection.establish.timeout", "5s"),
        "request_timeout": _duration(keys, "connection.timeout", "60s"),
        "allow_delayed_open": True,
        "check_directory_existence_before_creation": True,
    }


def _keys_for(scheme: str, bucket: str, settings: Mapping[str, str]) -> dict[str, str]:
    """A bucket's own keys win over S3A's, and these over the two of the older clients."""
    older = under(f"fs.{scheme}.", settings)
    names = {"awsAccessKeyId": "access.key", "awsSecretAccessKey": "secret.key"}
    keys = {new: older[old] for old, new in names.items() if old in older} | under("fs.s3a.", settings)
    own = under(f"fs.s3a.bucket.{bucket}.", settings)
    if "access.key" in own:
        keys.pop("session.token", None)
    return keys | own


def _credentials(keys: Mapping[str, str]) -> dict[str, Any]:
    """As the first of the providers that has any gives them."""
    for provider in keys.get("aws.credentials.provider", "SimpleAWSCredentialsProvider").split(","):
        name = provider.strip().rpartition(".")[2]
        if name in _TAKE_NOTHING:
            return {"anonymous": True}
        if name == "AssumedRoleCredentialProvider":
            return _role(keys)
        if _IN_AWS_CHAIN.fullmatch(name):
            return {}
        if name not in _TAKE_KEYS:
            raise Refused(f"the credentials provider {provider.strip()}")
        if ("access.key" in keys) != ("secret.key" in keys):
            raise ValueError("Set both of fs.s3a.access.key and fs.s3a.secret.key, or neither")
        if "access.key" in keys:
            return {name.replace(".", "_"): keys.get(name) for name in ("access.key", "secret.key", "session.token")}
    return {}


def _role(keys: Mapping[str, str]) -> dict[str, Any]:
    if "assumed.role.arn" not in keys:
        raise ValueError("AssumedRoleCredentialProvider needs the setting fs.s3a.assumed.role.arn")
    if "access.key" in keys:
        raise Refused("assuming a role with the credentials of fs.s3a.access.key, rather than of AWS_ACCESS_KEY_ID,")
    return {
        "role_arn": keys["assumed.role.arn"],
        "session_name": keys.get("assumed.role.session.name"),
        "external_id": keys.get("assumed.role.external.id"),
    }


def _address(bucket: str, keys: Mapping[str, str]) -> dict[str, Any]:
    endpoint = keys.get("endpoint") or os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL", "")
    scheme, host = scheme_and_host(endpoint, is_on(keys.get("connection.ssl.enabled", "true")))
    region = keys.get("endpoint.region")
    if host in ("", "s3.amazonaws.com"):
        return {"scheme": scheme, "region": region or _region_of(bucket)}
    in_host = re.search(r"\bs3[.-](?:dualstack\.)?([a-z]{2}(?:-[a-z]+)+-\d)\.", host)
    return {
        "scheme": scheme,
        "endpoint_override": host,
        "region": region or (in_host[1] if in_host else None),
        "force_virtual_addressing": not is_on(keys.get("path.style.access", "true")),
    }


def _region_of(bucket: str) -> str | None:
    """None leaves it to the environment and the profile, as in a network that reaches only its own region."""
    try:
        return str(pyarrow.fs.resolve_s3_region(bucket))
    except OSError:
        return None


def _proxy(keys: Mapping[str, str]) -> dict[str, Any] | None:
    if "proxy.host" not in keys:
        return None
    scheme, host = scheme_and_host(keys["proxy.host"], is_on(keys.get("proxy.ssl.enabled", "false")))
    port = int(keys.get("proxy.port", 443 if scheme == "https" else 80))
    login = {name: keys.get(f"proxy.{name}") for name in ("username", "password")}
    return {"scheme": scheme, "host": host, "port": port, **login}


def _duration(keys: Mapping[str, str], key: str, default: str) -> float:
    parts = re.fullmatch(r"(\d+)(|ms|s|m|h)", keys.get(key, default).lower())
    if parts is None:
        raise ValueError(f"The setting fs.s3a.{key} must be a time such as 30s")
    return int(parts[1]) * _SECONDS[parts[2]]
