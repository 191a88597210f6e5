"""The connection to a Cassandra cluster: connecting, retrying, paging, and one-sentence error messages."""

import logging
import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import cassandra
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable
from cassandra.connection import ConnectionException
from cassandra.policies import ConstantReconnectionPolicy, DCAwareRoundRobinPolicy, TokenAwarePolicy
from cassandra.protocol import ErrorMessage
from cassandra.query import tuple_factory
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from fr_assets.resources.errors import StoreError, UsageError
from fr_assets.resources.serving.settings import CassandraAddress, CassandraSettings

T = TypeVar("T")

# The driver logs a traceback for every failed attempt. Report only the final failure, as a StoreError.
logging.getLogger("cassandra").propagate = False

DRIVER_ERRORS = (
    cassandra.DriverException,
    cassandra.AuthenticationFailed,
    cassandra.UnresolvableContactPoints,
    cassandra.OperationTimedOut,
    NoHostAvailable,
    ConnectionException,
    ErrorMessage,
    OSError,
)
CONNECT_SECONDS = 5
# One retry recovers from a connection that died unnoticed, without keeping an API caller waiting.
READ_RETRIES = 1
TOO_MANY_TOMBSTONES = "READ_TOO_MANY_TOMBSTONES"


class InvalidRequestError(StoreError):
    """The schema does not fit the request; a table may be missing."""


class TooMuchToReadError(StoreError):
    """A replica aborted a read that scanned too many rows or tombstones."""


class Session:
    """A driver session with the statements that were prepared on it."""

    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self._statements: dict[str, Any] = {}

    def prepared(self, cql: str) -> Any:
        if cql not in self._statements:
            statement = self.driver.prepare(cql)
            statement.is_idempotent = True
            self._statements[cql] = statement
        return self._statements[cql]


class Connection:
    def __init__(self, address: CassandraAddress, settings: CassandraSettings) -> None:
        self._address = address
        self._settings = settings
        self._lock = threading.Lock()
        self._session: Session | None = None

    def call(self, action: Callable[[Session], T], retries: int) -> T:
        """Run an idempotent action. The driver itself does not repeat a request that timed out."""
        retrying = Retrying(
            retry=retry_if_exception(_is_transient),
            stop=stop_after_attempt(1 + retries),
            wait=wait_exponential(multiplier=0.25, max=10),
            reraise=True,
        )
        try:
            return retrying(lambda: self._attempt(action))
        except DRIVER_ERRORS as error:
            raise self._as_store_error(error) from error

    def pages(self, cql: str, *parameters: object) -> Iterator[list[Any]]:
        def fetch(position: bytes | None, session: Session) -> Any:
            return session.driver.execute(session.prepared(cql), parameters, paging_state=position)

        position = None
        while True:
            page = self.call(partial(fetch, position), READ_RETRIES)
            yield page.current_rows
            if not (position := page.paging_state):
                return

    def select(self, cql: str, *parameters: object) -> list[Any]:
        return [row for page in self.pages(cql, *parameters) for row in page]

    def write(self, cql: str, *parameters: object) -> None:
        self.call(lambda session: session.driver.execute(session.prepared(cql), parameters), self._settings.retries)

    def define(self, cql: str, parameters: Sequence[object] | None = None) -> None:
        """Run a CREATE ... IF NOT EXISTS. The driver then waits for the nodes to agree on the schema."""
        self.call(lambda session: session.driver.execute(cql, parameters), self._settings.retries)

    def close(self) -> None:
        self._discard(self._session)

    def _attempt(self, action: Callable[[Session], T]) -> T:
        session = self._session or self._connect()
        try:
            return action(session)
        except (NoHostAvailable, ConnectionException, cassandra.OperationTimedOut):
            # The driver would reconnect too, but on its own schedule, failing every request until then.
            self._discard(session)
            raise

    def _connect(self) -> Session:
        # Outside the lock, or threads would queue up behind each other's timeouts while the cluster is down.
        cluster = self._cluster()
        try:
            session = Session(cluster.connect())
        except BaseException:
            cluster.shutdown()
            raise
        with self._lock:
            shared = self._session = self._session or session
        if shared is not session:
            cluster.shutdown()
        return shared

    def _discard(self, session: Session | None) -> None:
        with self._lock:
            if session is None or session is not self._session:
                return
            self._session = None
        session.driver.cluster.shutdown()

    def _cluster(self) -> Any:
        address, settings = self._address, self._settings
        profile = ExecutionProfile(
            load_balancing_policy=TokenAwarePolicy(DCAwareRoundRobinPolicy(local_dc=settings.datacenter or "")),
            consistency_level=cassandra.ConsistencyLevel.name_to_value[settings.consistency],
            request_timeout=settings.timeout,
            row_factory=tuple_factory,
        )
        return Cluster(
            list(address.hosts),
            port=address.port,
            auth_provider=PlainTextAuthProvider(address.user, address.password) if address.user else None,
            ssl_context=self._tls() if address.tls else None,
            execution_profiles={EXEC_PROFILE_DEFAULT: profile},
            # Every Cassandra since 2.2 supports version 4. If unset, the driver negotiates through failed connections.
            protocol_version=4,
            connect_timeout=min(CONNECT_SECONDS, settings.timeout),
            control_connection_timeout=settings.timeout,
            reconnection_policy=ConstantReconnectionPolicy(delay=5, max_attempts=None),
        )

    def _tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self._address.ca)
        except OSError as error:
            raise UsageError(
                f"The ca file {self._address.ca} for {self._address} cannot be read: name a PEM certificate file."
            ) from error
        context.check_hostname = self._address.check_hostname
        return context

    def _as_store_error(self, error: BaseException) -> StoreError:
        kind, problem, remedy = StoreError, f"failed ({_brief(_cause(error))})", "check its nodes and try again"
        match _cause(error):
            case cassandra.AuthenticationFailed():
                problem, remedy = "refused the login", "check the user and password in the URL"
            case cassandra.Unauthorized():
                remedy = "grant the user that permission"
            case cassandra.InvalidRequest():
                kind, remedy = InvalidRequestError, "run `fr-assets migrate`, or use a keyspace of its own"
            case cassandra.RequestValidationException():
                remedy = "check the replication and datacenter settings"
            case cassandra.Unavailable():
                problem = f"has too few live replicas for {self._settings.consistency}"
                remedy = "start its nodes, or check the consistency setting and the keyspace's replication"
            case cause if _is_too_much_to_read(cause):
                kind = TooMuchToReadError
            case cause if "CERTIFICATE_VERIFY_FAILED" in str(cause):
                problem = "has a certificate that is not trusted"
                remedy = "add ca=FILE to the URL, and check_hostname=false if it does not list the node's IP address"
            case _ if isinstance(error, NoHostAvailable | cassandra.UnresolvableContactPoints):
                problem = f"cannot be reached ({_brief(_cause(error))})"
                remedy = "check that it runs, and the host, port and tls in the URL"
                if self._settings.datacenter:
                    remedy += f", and that it has a data centre named {self._settings.datacenter!r}"
        return kind(f"{self._address} {problem}: {remedy}.")


def _cause(error: BaseException) -> BaseException:
    """The most informative of the errors that the driver collected from the hosts."""
    if not isinstance(error, NoHostAvailable) or not isinstance(error.errors, dict):
        return error
    causes = [cause for cause in error.errors.values() if isinstance(cause, BaseException)]
    return min(causes, key=lambda cause: isinstance(cause, OSError | ConnectionException), default=error)


def _is_too_much_to_read(error: BaseException) -> bool:
    return isinstance(error, cassandra.ReadTimeout) or TOO_MANY_TOMBSTONES in str(error)


def _is_transient(error: BaseException) -> bool:
    permanent = isinstance(_cause(error), cassandra.AuthenticationFailed | cassandra.RequestValidationException)
    return isinstance(error, DRIVER_ERRORS) and not permanent and TOO_MANY_TOMBSTONES not in str(error)


def _brief(error: BaseException) -> str:
    if isinstance(error, NoHostAvailable):
        return "no node is available"
    if isinstance(error, cassandra.UnresolvableContactPoints):
        return "unknown host name"
    if isinstance(error, cassandra.OperationTimedOut):
        return "no answer in time"
    # Extract the server's or the operating system's message from the driver's wrapping.
    text = str(error).rpartition("Last error: ")[2].rpartition('message="')[2].partition('" info=')[0]
    return " ".join(text.split()).strip('".')[:200] or type(error).__name__
