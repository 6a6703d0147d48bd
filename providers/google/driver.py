"""The types that the driver serves, under both `google` and `google-beta`."""

from providers.driver.model import Driver
from providers.google import settings
from providers.google.node_pool import NodePool, NodePoolLookup
from providers.google.queued_resource import QueuedResource, QueuedResourceLookup
from providers.google.session import Session
from providers.google.tpu import AcceleratorTypes, RuntimeVersions
from providers.google.tpu_vm import TpuVm, TpuVmLookup

DRIVER = Driver(
    settings.FIELDS,
    Session,
    resources=(QueuedResource, TpuVm, NodePool),
    data_sources=(QueuedResourceLookup, TpuVmLookup, NodePoolLookup, RuntimeVersions, AcceleratorTypes),
)
