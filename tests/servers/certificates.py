"""A home-made certificate authority, and a server's certificate from it."""

import subprocess
from pathlib import Path

from tests.servers import install
from tests.servers.availability import UnavailableError, unavailable

KEYSTORE_PASSWORD = "cassandra"
NEW_KEY = "-config request.cnf -newkey rsa:2048 -nodes"


def make_certificates(folder: Path) -> Path:
    """Writes `ca.pem`, and for 127.0.0.1 `server.pem`, `server.key` and, for Java, both as `keystore`.

    As in most guides, the authority has no key usage extension, which strict X.509 checking demands.
    """
    try:
        openssl = install.openssl()
    except UnavailableError as error:
        unavailable(str(error))
    (folder / "request.cnf").write_text("[req]\ndistinguished_name = name\n[name]\n")
    (folder / "server.cnf").write_text("subjectAltName = IP:127.0.0.1\n")
    for step in (
        f"req -x509 {NEW_KEY} -subj /CN=authority -addext basicConstraints=CA:TRUE -keyout ca.key -out ca.pem",
        f"req {NEW_KEY} -subj /CN=server -keyout server.key -out server.csr",
        "x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile server.cnf -out server.pem",
        f"pkcs12 -export -in server.pem -inkey server.key -passout pass:{KEYSTORE_PASSWORD} -out keystore",
    ):
        subprocess.run([openssl, *step.split()], cwd=folder, check=True, capture_output=True)
    return folder
