"""Where Kafka is, and which topics feed which sources."""

import re
from datetime import UTC, datetime
from typing import Annotated, Self
from urllib.parse import parse_qsl, unquote

from pydantic import BeforeValidator, Field, field_validator, model_validator

from fr_assets.resources.errors import UsageError
from fr_assets.settings.properties import Properties, flatten
from fr_assets.settings.sections import SettingsSection

HOST = r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d{1,5})?"
URL = re.compile(
    rf"kafka://(?:(?P<user>[^:/?#]+):(?P<password>[^/?#]*)@)?(?P<hosts>{HOST}(?:,{HOST})*)/?(?:\?(?P<options>[^#]*))?",
    re.IGNORECASE,
)
TOPIC = re.compile(r"(?!\.\.?$)[A-Za-z0-9._-]{1,249}")
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
# Counting each message once depends on these.
FIXED_PROPERTIES = {
    "isolation.level": "read_committed",
    "auto.offset.reset": "error",
    "enable.auto.commit": "false",
    "enable.partition.eof": "true",
    "allow.auto.create.topics": "false",
}


class KafkaSettings(SettingsSection):
    topics: Annotated[dict[str, str], BeforeValidator(flatten)] = Field(
        default={}, description='The source that each topic feeds: `{ "my_topic" = "banner_event_logs" }`.'
    )
    sample_rates: Annotated[dict[str, int], BeforeValidator(flatten)] = Field(
        default={}, description="For a sampled topic, the number that the names of its source's files would have."
    )
    start: datetime | None = Field(
        default=None, description="A topic's first reading begins at this time, in UTC; else at its oldest message."
    )
    group: str = Field(
        default="fr-assets", min_length=1, description="The consumer group under which lag tools see us."
    )
    max_lag_seconds: float = Field(default=300, gt=0, description="A message that waits for longer is a problem.")
    properties: Properties = Field(default={}, description="Further properties of the client, librdkafka.")

    @field_validator("start")
    @classmethod
    def _in_utc(cls, start: datetime | None) -> datetime | None:
        return start and start.replace(tzinfo=start.tzinfo or UTC)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if wrong := [topic for topic in self.topics if not TOPIC.fullmatch(topic)]:
            raise ValueError(f"{wrong[0]!r} cannot be the name of a topic")
        if wrong := [topic for topic in self.sample_rates if topic not in self.topics]:
            raise ValueError(f"sample_rates has {wrong[0]}, which is not among the topics")
        for name, value in FIXED_PROPERTIES.items():
            if name in self.properties and self.properties[name].get_secret_value() != value:
                raise ValueError(f"the property {name} must stay {value}, or messages would be miscounted")
        return self


def client_properties(url: str) -> dict[str, str]:
    """What the URL says, in librdkafka's words."""
    if not (parts := URL.fullmatch(url.strip())):
        raise _malformed("is malformed (in a password, write / ? # as %2F %3F %23)")
    options = dict(parse_qsl(parts["options"] or "", keep_blank_values=True))
    ca, mechanism = options.pop("ca", None), options.pop("mechanism", MECHANISMS[0]).upper()
    tls = options.pop("tls", "true" if ca else "false").lower()
    if options or tls not in ("true", "false") or (ca and tls == "false") or mechanism not in MECHANISMS:
        raise _malformed(f"has a wrong option (the mechanisms are {', '.join(MECHANISMS)})")
    protocol = ("SASL_" if parts["user"] else "") + ("SSL" if tls == "true" else "PLAINTEXT")
    properties = {"bootstrap.servers": parts["hosts"], "security.protocol": protocol}
    if parts["user"]:
        login = {"sasl.username": unquote(parts["user"]), "sasl.password": unquote(parts["password"])}
        properties |= {"sasl.mechanism": mechanism, **login}
    return properties | ({"ssl.ca.location": ca} if ca else {})


def _malformed(problem: str) -> UsageError:
    # Never quote the URL: in a malformed one, the password may be anywhere.
    return UsageError(
        f"The Kafka URL {problem}: "
        "write it as kafka://[user:password@]host1:9092,host2:9092[?tls=true&ca=FILE&mechanism=SCRAM-SHA-512]."
    )
