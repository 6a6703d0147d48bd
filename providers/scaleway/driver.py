"""Everything that the driver serves."""

from providers.driver.model import Driver
from providers.scaleway import settings
from providers.scaleway.acl import Acl
from providers.scaleway.cluster import Cluster
from providers.scaleway.data_sources import ClusterSource, PoolSource, VersionSource
from providers.scaleway.placement_group import PlacementGroup
from providers.scaleway.pool import Pool
from providers.scaleway.private_network import PrivateNetwork
from providers.scaleway.session import Session
from providers.scaleway.vpc import Vpc

DRIVER = Driver(
    settings.FIELDS,
    Session,
    resources=(Cluster, Pool, Acl, Vpc, PrivateNetwork, PlacementGroup),
    data_sources=(ClusterSource, PoolSource, VersionSource),
    advise=settings.overridden,
)
