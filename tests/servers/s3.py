"""SeaweedFS, from conda-forge, as an S3 server with one account."""

import json
from contextlib import suppress

from pyarrow.fs import S3FileSystem

from tests.servers import install
from tests.servers.process import Server, free_port

ACCESS_KEY, SECRET_KEY, BUCKET = "fr-assets", "s3cret-of-s3", "warehouse"
# Without a region, a client would ask Amazon for the bucket's.
REGION = "us-east-1"


class S3(Server):
    def fetch(self) -> None:
        self._program = install.seaweedfs()

    def _initialise(self) -> None:
        account = {"name": "test", "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]}
        identities = [account | {"actions": ["Admin", "Read", "Write", "List"]}]
        (self.folder / "s3.json").write_text(json.dumps({"identities": identities}))

    def _command(self) -> list[str]:
        ports = {f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer") for kind in ("", ".grpc")}
        options = {
            **{"dir": self.folder, "ip": self.host, "ip.bind": self.host, **ports},
            **{"s3.port": self.port, "s3.port.grpc": free_port(), "s3.config": self.folder / "s3.json"},
            **{"master.volumeSizeLimitMB": 64, "volume.max": 30, "master.telemetry": "false", "s3.port.iceberg": 0},
        }
        return [str(self._program), "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]

    def _wait_until_ready(self) -> None:
        def has_bucket() -> bool:
            with suppress(OSError):
                self.files.create_dir(BUCKET)
                return True
            return False

        self.wait_until(self.is_listening, "listened")
        self.wait_until(has_bucket, "made a bucket")

    @property
    def files(self) -> S3FileSystem:
        login = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY, "region": REGION}
        return S3FileSystem(endpoint_override=f"http://{self.host}:{self.port}", allow_bucket_creation=True, **login)

    @property
    def iceberg_properties(self) -> dict[str, str]:
        login = {"s3.access-key-id": ACCESS_KEY, "s3.secret-access-key": SECRET_KEY, "s3.region": REGION}
        return {"warehouse": f"s3://{BUCKET}", "s3.endpoint": f"http://{self.host}:{self.port}", **login}
