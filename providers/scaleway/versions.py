"""Kubernetes versions, which are written as x.y.z, or as x.y under automatic upgrades."""

from __future__ import annotations

from language.diagnostics import error
from providers.driver.checks import matching
from providers.driver.fields import Data
from providers.scaleway.session import Session

is_version = matching(r"[0-9]{1,9}\.[0-9]{1,9}(\.[0-9]{1,9})?", 'a version such as "1.35.3" or "1.35"')


def minor_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def is_minor(version: str) -> bool:
    return version.count(".") == 1


def covers(wanted: str, running: str) -> bool:
    """Whether a running x.y.z is the `wanted` x.y.z or x.y."""
    return wanted in (running, minor_of(running))


def find_offer(session: Session, region: str, wanted: str) -> Data | None:
    return next((each for each in session.versions(region) if covers(wanted, each["name"])), None)


def offer(session: Session, region: str, wanted: str, argument: str = "version") -> Data:
    """The newest version on offer that is the `wanted` one."""
    if found := find_offer(session, region, wanted):
        return found
    names = ", ".join(each["name"] for each in session.versions(region))
    raise error("Kubernetes version not offered", f"In {region}, Scaleway offers {names}.", path=(argument,))


def upgrade_target(session: Session, region: str, running: str, wanted: str) -> Data | None:
    """The version that a cluster must be upgraded to, if any. Raises if Scaleway would refuse."""
    # A version that has left the list is no obstacle to a cluster that already runs it.
    if wanted == running or (covers(wanted, running) and not find_offer(session, region, wanted)):
        return None
    now = _numbers(running)
    if _numbers(wanted) < now and not covers(wanted, running):
        raise error("A cluster can't be downgraded", f"It runs Kubernetes {running}.", path=("version",))
    target = offer(session, region, wanted)
    then = _numbers(target["name"])
    if then[:2] > (now[0], now[1] + 1):
        detail = (
            f"The cluster runs {running}, and goes up one minor version at a time: apply {now[0]}.{now[1] + 1} first."
        )
        raise error("Upgrade skips a minor version", detail, path=("version",))
    return target if then > now else None


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
