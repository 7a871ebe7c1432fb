"""Where a store is and how to sign in, from Hadoop's or Spark's settings and from the environment.

What is not found here is left to each store's own library: profiles, instance roles and the like.
"""

import os
from collections.abc import Mapping
from typing import Any

from termsift.errors import TermsiftError
from termsift.storage.uris import scheme_of

S3, GOOGLE, AZURE = ("s3", "s3a", "s3n"), ("gs", "gcs"), ("abfs", "abfss")
# Arrow's name for each, then the setting after `fs.s3a.`, then the variable.
S3_KEYS = [
    ("access_key", "access.key", "AWS_ACCESS_KEY_ID"),
    ("secret_key", "secret.key", "AWS_SECRET_ACCESS_KEY"),
    ("session_token", "session.token", "AWS_SESSION_TOKEN"),
]


def options_for(root: str, settings: Mapping[str, str]) -> dict[str, Any]:
    """The keywords of Arrow's file system for a bucket or a container."""
    scheme, authority = scheme_of(root), root.partition("://")[2]
    if not authority or ":" in authority:
        raise TermsiftError(f"{scheme}:// must be followed by a bucket alone; keys go in the environment")
    if scheme in S3:
        return _s3(authority, settings)
    if scheme in AZURE:
        return _azure(authority, settings)
    emulator = os.environ.get("STORAGE_EMULATOR_HOST")
    return {"anonymous": True, **_endpoint(emulator, "http")} if emulator else {}


def _s3(bucket: str, settings: Mapping[str, str]) -> dict[str, Any]:
    def setting(name: str) -> str | None:
        return settings.get(f"fs.s3a.bucket.{bucket}.{name}") or settings.get(f"fs.s3a.{name}")

    # The keys belong together, so all come from one place.
    options: dict[str, Any] = {name: setting(key) for name, key, _ in S3_KEYS}
    if not options["secret_key"]:
        options = {name: os.environ.get(variable) for name, _, variable in S3_KEYS}
    if not (options["access_key"] and options["secret_key"]):
        options = {"role_arn": setting("assumed.role.arn")}
    if (setting("aws.credentials.provider") or "").strip().endswith("AnonymousAWSCredentialsProvider"):
        options = {"anonymous": True}

    # Spark 3 fills in Amazon's own address where none is set.
    endpoint = setting("endpoint") if setting("endpoint") != "s3.amazonaws.com" else None
    if endpoint := endpoint or os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        options |= _endpoint(endpoint, "http" if setting("connection.ssl.enabled") == "false" else "https")
        region = setting("endpoint.region") or os.environ.get("AWS_REGION")
        options["region"] = region or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
    return {name: value for name, value in options.items() if value}


def _azure(authority: str, settings: Mapping[str, str]) -> dict[str, Any]:
    host = authority.partition("@")[2]
    if not (account := host.partition(".")[0] or os.environ.get("AZURE_STORAGE_ACCOUNT")):
        raise TermsiftError(
            "name Azure's account too, as in abfs://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH"
        )
    key = settings.get(f"fs.azure.account.key.{host}") or os.environ.get("AZURE_STORAGE_KEY")
    return {"account_name": account} | ({"account_key": key} if key else {})


def _endpoint(address: str, default_scheme: str) -> dict[str, str]:
    scheme, _, host = address.rpartition("://")
    return {"scheme": scheme or default_scheme, "endpoint_override": host.rstrip("/")}
