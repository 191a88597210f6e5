"""The connection to a Cassandra cluster: connecting, retrying, paging, and one-sentence error messages."""

import logging
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import cassandra
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable
from cassandra.connection import ConnectionException
from cassandra.policies import (
    ConstantReconnectionPolicy,
    ConstantSpeculativeExecutionPolicy,
    DCAwareRoundRobinPolicy,
    TokenAwarePolicy,
)
from cassandra.protocol import ErrorMessage
from cassandra.query import tuple_factory
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from fr_assets.resources.errors import StoreError, UsageError
from fr_assets.resources.serving.cassandra_hosts import connect_to_any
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
# After connecting has timed out, reads fail at once for this long, so that several steps do not each wait in turn.
PAUSE_SECONDS = 10
# A request that one node has not answered in this time is also sent to the next.
NEXT_NODE_SECONDS = 2
# Each node has its own copy of these, so no second replica can answer.
NODE_LOCAL_KEYSPACES = {"system", "system_schema", "system_views", "system_virtual_schema"}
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
            if any(column[0] in NODE_LOCAL_KEYSPACES for column in statement.result_metadata or ()):
                statement.consistency_level = cassandra.ConsistencyLevel.ONE
            self._statements[cql] = statement
        return self._statements[cql]


class Connection:
    def __init__(self, address: CassandraAddress, settings: CassandraSettings) -> None:
        self._address = address
        self._settings = settings
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._connect_seconds = min(CONNECT_SECONDS, settings.timeout)
        # The message of the last attempt to connect, if it timed out.
        self._silence: str | None = None
        self._paused_until = 0.0

    def call(self, action: Callable[[Session], T], retries: int) -> T:
        """Run an idempotent action. The driver itself does not repeat a request that timed out."""
        return self._retry(action, retries, _is_transient)

    def read(self, action: Callable[[Session], T]) -> T:
        """Like `call`, for a caller who is waiting: a silent cluster is not tried twice."""
        with self._lock:
            if self._silence and not self._session:
                if time.monotonic() < self._paused_until:
                    raise StoreError(self._silence)
                # Only this thread finds out whether the cluster is back.
                self._paused_until = time.monotonic() + PAUSE_SECONDS
        return self._retry(action, READ_RETRIES, lambda error: _is_transient(error) and not self._silence)

    def _retry(self, action: Callable[[Session], T], retries: int, may_repeat: Callable[[BaseException], bool]) -> T:
        retrying = Retrying(
            retry=retry_if_exception(may_repeat),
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
            page = self.read(partial(fetch, position))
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
        if (session := self._session) and self._give_up(session):
            session.driver.cluster.shutdown()

    def _attempt(self, action: Callable[[Session], T]) -> T:
        session = self._session or self._connect()
        try:
            return action(session)
        except (NoHostAvailable, ConnectionException, cassandra.OperationTimedOut):
            # The driver would reconnect too, but on its own schedule, failing every request until then.
            if self._give_up(session):
                # In the background, since this waits for the driver's own attempts to reach a silent node.
                threading.Thread(target=session.driver.cluster.shutdown, daemon=True).start()
            raise

    def _connect(self) -> Session:
        # Outside the lock, or threads would queue up behind each other's timeouts while the cluster is down.
        tls, started = self._tls() if self._address.tls else None, time.monotonic()
        try:
            session = Session(connect_to_any(self._address.hosts, partial(self._cluster, tls)))
        except DRIVER_ERRORS as error:
            with self._lock:
                timed_out = time.monotonic() - started >= self._connect_seconds
                self._silence = str(self._as_store_error(error)) if timed_out and not self._session else None
                self._paused_until = time.monotonic() + PAUSE_SECONDS
            raise
        with self._lock:
            shared = self._session = self._session or session
            self._silence = None
        if shared is not session:
            session.driver.cluster.shutdown()
        return shared

    def _give_up(self, session: Session) -> bool:
        """Stop using the session. True for the one caller that is to shut it down."""
        with self._lock:
            if session is not self._session:
                return False
            self._session = None
            return True

    def _cluster(self, tls: ssl.SSLContext | None, host: str) -> Any:
        address, settings = self._address, self._settings
        profile = ExecutionProfile(
            load_balancing_policy=TokenAwarePolicy(DCAwareRoundRobinPolicy(local_dc=settings.datacenter or "")),
            consistency_level=cassandra.ConsistencyLevel.name_to_value[settings.consistency],
            request_timeout=settings.timeout,
            row_factory=tuple_factory,
            speculative_execution_policy=ConstantSpeculativeExecutionPolicy(NEXT_NODE_SECONDS, max_attempts=2),
        )
        return Cluster(
            [host],
            port=address.port,
            auth_provider=PlainTextAuthProvider(address.user, address.password) if address.user else None,
            ssl_context=tls,
            execution_profiles={EXEC_PROFILE_DEFAULT: profile},
            # Every Cassandra since 2.2 supports version 4. If unset, the driver negotiates through failed connections.
            protocol_version=4,
            connect_timeout=self._connect_seconds,
            control_connection_timeout=self._connect_seconds,
            # Heartbeats take a silent node out of use. By default that takes a minute or more.
            idle_heartbeat_interval=CONNECT_SECONDS,
            idle_heartbeat_timeout=settings.timeout,
            # This would wait for a silent node. Each node is sent a statement when it first needs it.
            prepare_on_all_hosts=False,
            # Connecting to a silent node blocks a thread, and by default there are two.
            executor_threads=8,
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
        # Python 3.13 turns this on, and then refuses the many home-made authorities that lack optional extensions.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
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
                reason = str(cause).rpartition("verify failed: ")[2].partition(" (_ssl.c")[0].rstrip(".")
                problem = f"has a certificate that is not trusted ({reason})"
                if "IP address mismatch" in reason or "Hostname mismatch" in reason:
                    remedy = "list the node's IP address in it, or add check_hostname=false to the URL"
                elif self._address.ca or "expired" in reason:
                    remedy = "check that it is valid, and that ca in the URL names the authority that signed it"
                else:
                    remedy = "add ca=FILE to the URL, with the certificate of the authority that signed it"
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
    return min(causes, key=_vagueness, default=error)


def _vagueness(error: BaseException) -> int:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return 0
    if isinstance(error, OSError | ConnectionException | cassandra.UnresolvableContactPoints):
        return 2
    return int(isinstance(error, cassandra.OperationTimedOut))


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
