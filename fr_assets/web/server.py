"""Running the web application."""

import socket
from ipaddress import ip_address

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware

from fr_assets.home import Home
from fr_assets.resources.errors import FrAssetsError
from fr_assets.web.app import create_app


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise FrAssetsError(f"Cannot listen on {host}:{port} ({cause}): choose another --port or --host.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(home: Home, listener: socket.socket, root_path: str = "") -> uvicorn.Server:
    app, host = create_app(home, root_path), listener.getsockname()[0]
    if ip_address(host).is_loopback:
        # Against DNS rebinding: a web site could point its name at this machine and read pages via a visitor's browser.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "*.localhost", "[::1]", host])
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, server_header=False))
