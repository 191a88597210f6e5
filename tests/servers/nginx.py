"""nginx, with its default log format, and logrotate."""

import getpass
import os
import signal
import socket
import subprocess
from pathlib import Path

from tests.servers import install
from tests.servers.process import Server

# One process, so that it alone has the log open.
CONFIGURATION = """
daemon off; master_process off; user {user}; pid nginx.pid;
error_log stderr notice; error_log logs/error.log;
events {{}}
http {{
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    access_log logs/access.log;
    server {{
        listen {host}:{port};
        location /beacon/ {{ return 204; }}
        location /missing {{ return 404; }}
        location /old {{ return 301 /; }}
        location / {{ return 200 "$uri"; }}
    }}
}}
"""


class Nginx(Server):
    ready_message = "using the"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    def fetch(self) -> None:
        install.nginx()
        install.logrotate()

    def _initialise(self) -> None:
        self.logs.mkdir()
        text = CONFIGURATION.format(user=getpass.getuser(), host=self.host, port=self.port)
        (self.folder / "nginx.conf").write_text(text)

    def _command(self) -> list[str]:
        return [str(install.nginx()), "-p", f"{self.folder}/", "-e", "stderr", "-c", "nginx.conf"]

    def send(self, request: bytes) -> None:
        """Returns once it is logged."""
        log = self.logs / "access.log"
        before = log.stat().st_size
        with socket.create_connection((self.host, self.port)) as connection:
            connection.sendall(request)
            connection.recv(1 << 16)
        self.wait_until(lambda: log.stat().st_size > before, "logged the request")

    def rotate(self, *directives: str) -> None:
        assert self._process, "The server was not started."
        rules = self.folder / "logrotate.conf"
        rules.write_text("\n".join([f"{self.logs}/*.log {{", "rotate 9", *directives, "}"]))
        rules.chmod(0o644)
        subprocess.run([install.logrotate(), "--force", "--state", self.folder / "state", rules], check=True)
        if "copytruncate" not in directives:
            reopened = self.log.count("reopening logs")
            os.kill(self._process.pid, signal.SIGUSR1)
            self.wait_until(lambda: self.log.count("reopening logs") > reopened, "reopened its logs")
