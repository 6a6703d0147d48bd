"""The types that the driver serves."""

from providers.driver.model import Driver
from providers.yandex import session
from providers.yandex.node_group import NodeGroup, NodeGroupLookup

DRIVER = Driver(session.FIELDS, session.Session, resources=(NodeGroup,), data_sources=(NodeGroupLookup,))
